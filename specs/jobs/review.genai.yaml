description: Reviews the changes since a base branch, and reports findings on their lines.
group: job
parameters:
  base: {type: string, default: "", description: What to compare with. The default branch unless given.}
tests:
  - description: finds the bug on its line
    commits:
      - files: {stats.py: "def mean(values):\n    return sum(values) / len(values)\n"}
      - {branch: change, files: {stats.py: "def mean(values):\n    return sum(values) / 0\n"}}
    asserts: {type: has-finding, path: stats.py, line: 2}
each: >-
  chunk(git.diff(base or git.default_branch(), paths=files | map("string") | list, numbered=true, locks=false),
        repeat="diff --git ")
  or skip("nothing has changed since " ~ (base or git.default_branch()))
steps:
  - id: findings
    system: [system, system.annotations]
    prompt: |
      {{ def("DIFF", item, language="diff") }}
      Review the lines that DIFF adds or removes. Report bugs, security holes and lost data, and leave style alone.
      DIFF may be one part of a larger change, so do not report what is merely out of sight.
      The number in brackets before a line is its number in the new file: use it as it is, and do not count lines.
      A file's path is the one after "b/" in its "diff --git" line. If all is well, say so in one sentence.
text: "{{ findings.bare }}"
