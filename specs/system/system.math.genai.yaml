description: Adds math_eval, for arithmetic.
tools: math_eval
text: |
  Work out arithmetic with math_eval, not in your head.
