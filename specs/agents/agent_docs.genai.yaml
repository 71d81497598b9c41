description: An agent that answers questions from the documentation in the workspace.
group: agent
parameters:
  query: {type: string, description: 'What to find out or do. The agent sees nothing else, so give every detail.'}
system: [system.agent]
tools:
  - retrieval_fuzz_search
  - retrieval_vector_search
  - fs_find_files
  - fs_read_file
  - fs_ask_file
prompt: |
  Answer QUERY from the documentation in the workspace. Search by keywords first, and by meaning if they find nothing.
  Read around the best passages before you answer, and give the path and line of each source.

  {{ def("QUERY", query) }}
