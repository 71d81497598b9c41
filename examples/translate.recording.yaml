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
    translates the greeting:
    - seconds: 6.602
      cost: 0.0
      inputTokens: 36
      outputTokens: 8
      calls:
      - request:
          model: local:default
          messages:
          - role: system
            content: You are a translator. Answer with the translation alone.
          - role: user
            content: 'Translate into French: Good morning, my friend.'
        answer:
          text: Bonjour, mademoiselle.
          inputTokens: 36
          outputTokens: 8
