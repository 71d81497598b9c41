# Written by `promptc test --record`, and read by `promptc test --replay`.
version: 1
recordings:
- answers: model
  pins:
    aliases:
      large: local:default
      small: local:default
      vision: local:default
      reasoning: local:default
      embeddings: local:embeddings
    variables: {}
    models:
      local:default:
        context_window: 4096
        max_output: null
        input_price: 0.0
        output_price: 0.0
        native_tools: true
        native_schema: true
        vision: false
        caches_prompts: false
        encoding: o200k_base
    options: {}
    concurrency: 16
  tests:
    adds a docstring and keeps the code:
    - seconds: 5.859
      cost: 0.0
      inputTokens: 93
      outputTokens: 29
      calls:
      - request:
          model: local:default
          messages:
          - role: system
            content: Your answer becomes a Python docstring. Write one sentence, and more only for what a caller must know. Answer with the words alone, with no code and no quotes.
          - role: user
            content: |-
              CODE:
              ```python file="shapes.py" lines="1-2"
              def area(width, height):
                  return width * height
              ```
              In plain words, what does the code above do?
        answer:
          text: The code above defines a function `area` that takes two parameters `width` and `height`, calculates their product, and returns the result.
          inputTokens: 93
          outputTokens: 29
