description: Summarizes a file by asking agent_fs, which has the file tools.
group: example
parameters:
  path: examples/data/lighthouse.md
tools: agent_fs
edits: []
tests:
  - {description: gets the text from the agent, keywords: "1874", asserts: {type: calls-tool, value: agent_fs}}
prompt: |
  Ask the agent to read the file {{ path }}, and summarize it in two sentences. Keep its dates.
