# Written by `promptc test --record`, and read by `promptc test --replay`.
version: 1
recordings:
- answers: scripted
  pins:
    aliases:
      large: openai:scripted
      small: openai:scripted
      vision: openai:scripted
      reasoning: openai:gpt-5.4
      embeddings: openai:text-embedding-3-small
    variables: {}
    models:
      openai:scripted:
        context_window: null
        max_output: null
        input_price: null
        output_price: null
        native_tools: true
        native_schema: false
        vision: true
        caches_prompts: false
        encoding: o200k_base
    options: {}
    concurrency: 16
  tests:
    finds the bug on its line:
    - seconds: 0.159
      cost: null
      inputTokens: 10
      outputTokens: 5
      calls:
      - request:
          model: openai:scripted
          messages:
          - role: system
            content: |-
              Do what the user asks, accurately and without preamble. If you lack what you need, say so.

              Report each finding on a line of its own, in this form:

              ::SEVERITY file=PATH,line=FIRST,endLine=LAST::MESSAGE

              SEVERITY is error, warning or notice. PATH is the file's path as it was given to you. FIRST and LAST are line numbers in the current file; where lines are shown with numbers, use those. MESSAGE says what is wrong and how to fix it. If you find nothing, write no such line.
          - role: user
            content: |-
              DIFF:
              ```diff lines="1-8"
              diff --git a/stats.py b/stats.py
              index f2f8920..9d916e8 100644
              --- a/stats.py
              +++ b/stats.py
              @@ -1,2 +1,2 @@
              [1]  def mean(values):
              -    return sum(values) / len(values)
              [2] +    return sum(values) / 0
              ```
              Review the lines that DIFF adds or removes. Report bugs, security holes and lost data, and leave style alone.
              DIFF may be one part of a larger change, so do not report what is merely out of sight.
              The number in brackets before a line is its number in the new file: use it as it is, and do not count lines.
              A file's path is the one after "b/" in its "diff --git" line. If all is well, say so in one sentence.
        answer:
          text: ::error file=stats.py,line=2::This divides by zero. Divide by len(values).
          inputTokens: 10
          outputTokens: 5
