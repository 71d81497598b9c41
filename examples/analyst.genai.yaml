description: Answers a question on a CSV file by running Python in the sandbox.
group: example
parameters:
  table: examples/data/sales.csv
  question: Which region has the highest revenue (units times price), and how much is it?
steps:
  - id: copied
    call: python_code_interpreter_copy_files_to_container
    with: {from: "{{ table }}"}
tools: python_code_interpreter_run
edits: []
tests:
  - {description: finds the best region, keywords: [West, "930"]}
prompt: |
  {{ def("FIRST_ROWS", read(table), sliceHead=3) }}
  The whole table is in the sandbox as {{ copied.data[0] }}. Run a pandas program that prints the answer, then report it.

  {{ question }}
