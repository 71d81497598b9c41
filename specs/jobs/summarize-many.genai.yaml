description: Summarizes each of any number of documents, and then the summaries.
group: job
files: "**/*.{md,mdx,rst,txt,pdf,docx}"
edits: []
system: You write short, factual summaries.
tests:
  - description: covers both documents
    workspace:
      bees.md: The town's bees made 40 kilos of honey this year, twice as much as last year.
      bridge.md: The old bridge is closed for repairs until March. A ferry runs in its place.
    keywords: [honey, bridge]
if: files | selectattr("size") | list or skip("the files are empty")
steps:
  - id: summaries
    each: chunk(files)
    system: You write short, factual summaries.
    edits: []
    prompt: |
      {{ def("TEXT", item) }}
      What is the text above about? Answer in two sentences.
  - id: notes
    call: condense
    with:
      text: "{% for summary in summaries %}{{ summary.item.path }}: {{ summary.bare }}\n\n{% endfor %}"
      focus: the main points, and the files that they come from
prompt: |
  {{ def("SUMMARIES", notes, flex=1) }}
  Above are summaries of some documents. What do they say, taken together? Answer in one paragraph.
