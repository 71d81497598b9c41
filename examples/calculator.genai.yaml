description: A calculator with two tools of its own.
group: example
parameters:
  question: What is 11 plus 4, divided by 3?
tools:
  - name: sum
    description: Add two numbers
    parameters: {a: 1, b: 2}
    text: "{{ a + b }}"
  - python: maths.py:divide
tests:
  - description: adds with the tool, and divides
    asserts:
      - {type: calls-tool, value: sum, with: {a: 11, b: 4}}
      - {type: regex, value: '\b5\b'}
prompt: |
  {{ question }}
