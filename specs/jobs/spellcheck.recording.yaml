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
    fixes the prose and leaves the code:
    - seconds: 0.337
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

              Answer with one JSON value and no other text. It must meet this JSON Schema:
              {"type": "object", "properties": {"fixes": {"type": "array", "items": {"type": "object", "properties": {"line": {"type": "number"}, "wrong": {"type": "string"}, "right": {"type": "string"}}, "required": ["line", "wrong", "right"]}}}, "required": ["fixes"]}
          - role: user
            content: "TEXT:\n```markdown file=\"notes.md\" lines=\"1-3\"\n[1] # Notes\n[2] \n[3] You will recieve a reply from `recieve()`.\n```\nList the clear mistakes of spelling and grammar in TEXT, if it has any. Leave code, names, style and regional\nspellings alone. For each, give the number of its line, the wrong words exactly as they stand, and the right ones.\nWhere the same word is also used rightly on that line, include the word next to it."
        answer:
          text: '{"fixes": [{"line": 3, "wrong": "recieve", "right": "receive"}]}'
          inputTokens: 10
          outputTokens: 5
