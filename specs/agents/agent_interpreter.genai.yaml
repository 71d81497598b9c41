description: An agent that writes and runs Python in a sandbox, to calculate or to analyse data files of the workspace.
group: agent
parameters:
  query: {type: string, description: 'What to find out or do. The agent sees nothing else, so give every detail.'}
system: [system.agent]
tools:
  - python_code_interpreter_copy_files_to_container
  - python_code_interpreter_run
  - python_code_interpreter_read_file
prompt: |
  Answer QUERY by running Python. Copy in the files that it needs, and look at a table's columns before you use them.
  Print each result. When a program fails, mend it and run it again. Report only figures that a program printed.

  {{ def("QUERY", query) }}
