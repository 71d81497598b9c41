description: Adds the missing docstrings of public functions and classes in the given Python files, or the changed ones.
group: job
parameters:
  base: {type: string, default: "", description: What to compare with. The default branch unless given.}
tests:
  - description: adds a docstring and keeps the code
    commits: [{files: {shapes.py: ""}}]
    staged: {shapes.py: "def area(width, height):\n    return width * height\n"}
    asserts:
      - {type: edits-file, path: shapes.py, value: "def area(width, height):\n    \"\"\""}
      - {type: edits-file, path: shapes.py, value: "\"\"\"\n    return width * height\n"}
      - {type: not-edits-file, path: shapes.py, value: "```"}
each: >-
  definitions(files or git.files(base or git.default_branch(), untracked=true))
  | selectattr("public") | selectattr("docstringPlace") | list
  or skip("no docstring is missing in the " ~ ("given" if files else "changed") ~ " Python files")
system: >-
  Your answer becomes a Python docstring. Write one sentence, and more only for what a caller must know.
  Answer with the words alone, with no code and no quotes.
prompt: |
  {{ def("CODE", item, maxTokens=3000) }}
  In plain words, what does the code above do?
write:
  to: "{{ item.docstringPlace }}"
  text: "{{ text.bare }}"
  check: [python, -I, -c, "import ast, sys; ast.parse(open(sys.argv[1], 'rb').read())", "{{ item.path }}"]
