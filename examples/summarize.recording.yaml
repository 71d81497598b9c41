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
    keeps the subject:
    - seconds: 10.901
      cost: 0.0
      inputTokens: 182
      outputTokens: 47
      calls:
      - request:
          model: local:default
          messages:
          - role: system
            content: You write short, factual summaries.
          - role: user
            content: |-
              TEXT:
              ```markdown file="examples/data/lighthouse.md"
              # The Gull Rock lighthouse

              The Gull Rock lighthouse was built in 1874, after three ships were lost on the reef in one winter. Its granite tower is
              31 metres high. Keepers lived on the rock until 1962, when the oil lamp gave way to an automatic electric light.

              A storm broke the lantern in 2009, and the town raised the money to mend it. The lighthouse is now a museum. It opens
              from May to September, and a boat leaves the harbour for it every hour.

              The place is made up for this example.
              ```

              Summarize the text above in two sentences.
        answer:
          text: The Gull Rock lighthouse is a historic lighthouse built in 1874, with a 31-metre-high tower and a 2009 storm that damaged the lantern, making it a museum now.
          inputTokens: 182
          outputTokens: 47
