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
    the default question:
    - seconds: 3.106
      cost: 0.0
      inputTokens: 43
      outputTokens: 7
      calls:
      - request:
          model: local:default
          messages:
          - role: system
            content: Do what the user asks, accurately and without preamble. If you lack what you need, say so.
          - role: user
            content: What is the capital of France?
        answer:
          text: The capital of France is Paris.
          inputTokens: 43
          outputTokens: 7
    another question:
    - seconds: 2.388
      cost: 0.0
      inputTokens: 43
      outputTokens: 7
      calls:
      - request:
          model: local:default
          messages:
          - role: system
            content: Do what the user asks, accurately and without preamble. If you lack what you need, say so.
          - role: user
            content: What is the capital of Japan?
        answer:
          text: The capital of Japan is Tokyo.
          inputTokens: 43
          outputTokens: 7
