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
    rewrites the match in place:
    - seconds: 0.041
      cost: null
      inputTokens: 10
      outputTokens: 5
      calls:
      - request:
          model: openai:scripted
          messages:
          - role: system
            content: Do what the user asks, accurately and without preamble. If you lack what you need, say so.
          - role: user
            content: |-
              NEARBY:
              ```python
              def main():
                  print('ready')
              ```
              MATCH:
              ```python
              print('ready')
              ```
              MATCH is a part of app.py, and NEARBY shows the lines around it.
              Rewrite MATCH by this instruction: Use logging.info in place of print.

              Answer with one code fence that holds only the text to put in place of MATCH, and none of the text around it.
              If the instruction does not apply, repeat MATCH.
        answer:
          text: |-
            ```python
            logging.info('ready')
            ```
          inputTokens: 10
          outputTokens: 5
