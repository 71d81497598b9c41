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
    reads an invoice:
    - seconds: 7.277
      cost: 0.0
      inputTokens: 150
      outputTokens: 18
      calls:
      - request:
          model: local:default
          schema:
            type: object
            properties:
              invoice:
                type: string
              total:
                type: number
            required:
            - invoice
            - total
          messages:
          - role: system
            content: |-
              Do what the user asks, accurately and without preamble. If you lack what you need, say so.

              Answer with one JSON value and no other text. It must meet this JSON Schema:
              {"type": "object", "properties": {"invoice": {"type": "string"}, "total": {"type": "number"}}, "required": ["invoice", "total"]}
          - role: user
            content: |-
              DOCUMENT:
              ```text file="invoice.txt"
              Invoice A-17
              Total due: 250 euros
              ```
              Extract the data from DOCUMENT. Copy names and figures exactly, and make nothing up.
        answer:
          text: '{"invoice": "A-17", "total": 250}'
          inputTokens: 150
          outputTokens: 18
