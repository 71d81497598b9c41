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
    the default message:
    - seconds: 5.343
      cost: 0.0
      inputTokens: 150
      outputTokens: 22
      calls:
      - request:
          model: local:default
          schema:
            type: object
            required:
            - product
            - quantity
            - city
            properties:
              product:
                type: string
              quantity:
                type: integer
                minimum: 1
              city:
                type: string
          messages:
          - role: system
            content: |-
              Do what the user asks, accurately and without preamble. If you lack what you need, say so.

              Answer with one JSON value and no other text. It must meet this JSON Schema:
              {"type": "object", "required": ["product", "quantity", "city"], "properties": {"product": {"type": "string"}, "quantity": {"type": "integer", "minimum": 1}, "city": {"type": "string"}}}
          - role: user
            content: |-
              MESSAGE:
              ```
              Please send 3 desk lamps to our office in Lisbon.
              ```
              Give the product, the quantity and the city of the order in MESSAGE.
        answer:
          text: '{"product": "Desk Lamp", "quantity": 3, "city": "Lisbon"}'
          inputTokens: 150
          outputTokens: 22
    a number in words:
    - seconds: 3.399
      cost: 0.0
      inputTokens: 145
      outputTokens: 22
      calls:
      - request:
          model: local:default
          schema:
            type: object
            required:
            - product
            - quantity
            - city
            properties:
              product:
                type: string
              quantity:
                type: integer
                minimum: 1
              city:
                type: string
          messages:
          - role: system
            content: |-
              Do what the user asks, accurately and without preamble. If you lack what you need, say so.

              Answer with one JSON value and no other text. It must meet this JSON Schema:
              {"type": "object", "required": ["product", "quantity", "city"], "properties": {"product": {"type": "string"}, "quantity": {"type": "integer", "minimum": 1}, "city": {"type": "string"}}}
          - role: user
            content: |-
              MESSAGE:
              ```
              We need twelve chairs in Oslo.
              ```
              Give the product, the quantity and the city of the order in MESSAGE.
        answer:
          text: '{"product": "12 chairs", "quantity": 12, "city": "Oslo"}'
          inputTokens: 145
          outputTokens: 22
