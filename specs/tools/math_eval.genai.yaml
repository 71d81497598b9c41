description: Works out an arithmetic expression. Whole numbers are exact.
parameters:
  expression:
    type: string
    description: >-
      Such as (2^10 + 1) / sqrt(5). ^ is a power and % a remainder. There are pi and e, and functions such as
      abs, round, ln, log10, sin (in radians), factorial, comb, min, max, sum, mean and median.
python: promptc.tools.maths:math_eval
