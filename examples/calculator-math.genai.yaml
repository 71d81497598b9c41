description: The calculator again, on the built-in math_eval tool.
group: example
system: system.math
parameters:
  question: What is (11 + 4) / 3?
tests:
  - description: uses the tool
    asserts:
      - {type: calls-tool, value: math_eval}
      - {type: regex, value: '\b5\b'}
prompt: |
  {{ question }}
