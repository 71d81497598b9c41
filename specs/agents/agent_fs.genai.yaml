description: An agent that finds, reads and compares the files of the workspace. It cannot write them.
group: agent
parameters:
  query: {type: string, description: 'What to find out or do. The agent sees nothing else, so give every detail.'}
system: [system.agent]
tools:
  - fs_find_files
  - fs_read_file
  - fs_diff_files
  - fs_ask_file
  - retrieval_fuzz_search
prompt: |
  Answer QUERY from the files of the workspace. Search for a file when you do not know its path.
  Give the path of each file that you rely on, and quote its text exactly when the text is asked for.

  {{ def("QUERY", query) }}
