description: Answers a question.
group: example
parameters:
  question: What is the capital of France?
tests:
  - {description: the default question, keywords: Paris}
  - {description: another question, vars: {question: "What is the capital of Japan?"}, keywords: Tokyo}
prompt: |
  {{ question }}
