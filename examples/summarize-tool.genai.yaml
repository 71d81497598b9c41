description: Summarizes a file that the model reads for itself, with fs_read_file.
group: example
parameters:
  path: examples/data/lighthouse.md
tools: fs_read_file
edits: []
tests:
  - {description: reads the file, keywords: "1874", asserts: {type: calls-tool, value: fs_read_file}}
prompt: |
  Read the file {{ path }} and summarize it in two sentences. Keep its dates.
