description: Rewrites each match of a regular expression by an instruction.
group: job
parameters:
  pattern: {type: string, minLength: 1, description: A regular expression.}
  instruction: {type: string, minLength: 1, description: How to rewrite each match.}
files: ["**/*", "!**/*.{genai.yaml,genai.yml,prompty}", "!**/promptc.{yaml,yml,schema.json}", "!.promptc"]
tests:
  - description: rewrites the match in place
    workspace: {app.py: "def main():\n    print('ready')\n"}
    vars: {pattern: 'print\(.*\)', instruction: Use logging.info in place of print.}
    asserts: {type: edits-file, path: app.py, value: "def main():\n    logging.info("}
each: grep(pattern, files) or skip("nothing matches " ~ pattern)
if: >-
  item.exact and item.text.strip()
  or skip("%s:%s: skipped, as the match is blank, holds a credential or is in a document" % (item.path, item.line))
prompt: |
  {{ def("NEARBY", item.nearby, language=item.file.language) }}
  {{ def("MATCH", item.dedented, language=item.file.language) }}
  MATCH is a part of {{ item.path }}, and NEARBY shows the lines around it.
  Rewrite MATCH by this instruction: {{ instruction }}

  Answer with one code fence that holds only the text to put in place of MATCH, and none of the text around it.
  If the instruction does not apply, repeat MATCH.
write: {to: "{{ item }}", text: "{{ item.fitted(text) }}"}
