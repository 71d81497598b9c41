description: Summarizes the given files, cutting them to fit a budget.
group: example
files: examples/data/lighthouse.md
flexTokens: 20000
edits: []
system: You write short, factual summaries.
tests:
  - {description: keeps the subject, keywords: lighthouse}
prompt: |
  {{ def("TEXT", files, flex=1) }}

  Summarize the text above in two sentences.
