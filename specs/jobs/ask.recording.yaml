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
    answers and cites the file:
    - seconds: 7.064
      cost: 0.0
      inputTokens: 77
      outputTokens: 11
      calls:
      - request:
          model: local:default
          messages:
          - role: system
            content: Answer from the passages alone, and name the files that you rely on. If they do not tell, say so.
          - role: user
            content: |-
              docs/server.md:
              ```
              The server listens on port 8421.
              ```

              Answer briefly from the passages above: Which port does the server listen on?
        answer:
          text: The server listens on port 8421.
          inputTokens: 77
          outputTokens: 11
