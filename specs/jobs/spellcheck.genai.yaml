description: Fixes spelling and grammar in the given Markdown files, or else in the changed ones.
group: job
parameters:
  base: {type: string, default: "", description: What to compare with. The default branch unless given.}
tests:
  - description: fixes the prose and leaves the code
    commits: [{files: {notes.md: "# Notes\n"}}]
    staged: {notes.md: "# Notes\n\nYou will recieve a reply from `recieve()`.\n"}
    asserts: {type: edits-file, path: notes.md, value: "receive a reply from `recieve()`"}
each: >-
  (files or git.files(base or git.default_branch(), untracked=true))
  | selectattr("suffix", "in", [".md", ".mdx", ".markdown"]) | list
  or skip("there is no Markdown file to check: none was given, or none has changed")
steps:
  # The model lists fixes and never writes the file, so it cannot drop or reword the rest.
  - id: found
    each: chunk(item, 2000)
    schema: {fixes: [{line: 1, wrong: teh, right: the}]}
    prompt: |
      {{ def("TEXT", item, lineNumbers=true) }}
      List the clear mistakes of spelling and grammar in TEXT, if it has any. Leave code, names, style and regional
      spellings alone. For each, give the number of its line, the wrong words exactly as they stand, and the right ones.
      Where the same word is also used rightly on that line, include the word next to it.
  - id: fixed
    each: grep(found.data | sum("fixes", []) | map(attribute="wrong"), item, prose=true)
    steps:
      - id: right
        text: >-
          {{ found.data | sum("fixes", []) | selectattr("line", "eq", item.line) | selectattr("wrong", "eq", item.text)
          | map(attribute="right") | first | default("") }}
    if: item.exact and right.text and right.text != item.text
    text: "{{ item.path }}:{{ item.line }}: {{ item.text }} -> {{ right }}"
    write: {to: "{{ item }}", text: "{{ right }}"}
text: "{{ fixed.data | join('\n') or item.path ~ ': no mistakes found' }}"
