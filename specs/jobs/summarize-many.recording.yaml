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
    covers both documents:
    - seconds: 8.377
      cost: 0.0
      inputTokens: 244
      outputTokens: 83
      finished:
      - 2
      - 1
      - 3
      calls:
      - request:
          model: local:default
          messages:
          - role: system
            content: You write short, factual summaries.
          - role: user
            content: |-
              TEXT:
              ```markdown file="bees.md" lines="1-1"
              The town's bees made 40 kilos of honey this year, twice as much as last year.
              ```
              Summarize the text above in at most three sentences.
        answer:
          text: The town's bees made 40 kilos of honey this year, twice as much as last year.
          inputTokens: 76
          outputTokens: 22
      - request:
          model: local:default
          messages:
          - role: system
            content: You write short, factual summaries.
          - role: user
            content: |-
              TEXT:
              ```markdown file="bridge.md" lines="1-1"
              The old bridge is closed for repairs until March. A ferry runs in its place.
              ```
              Summarize the text above in at most three sentences.
        answer:
          text: The old bridge is closed for repairs until March. A ferry runs in its place.
          inputTokens: 71
          outputTokens: 17
      - request:
          model: local:default
          messages:
          - role: system
            content: You write short, factual summaries.
          - role: user
            content: |-
              SUMMARIES:
              ```
              bees.md: The town's bees made 40 kilos of honey this year, twice as much as last year.

              bridge.md: The old bridge is closed for repairs until March. A ferry runs in its place.

              ```
              Above are summaries of some documents. Write one short summary that covers them all.
        answer:
          text: The town has a total of 40 kilos of honey produced this year, which is twice as much as last year. The old bridge is closed for repairs until March, and a ferry is now used instead.
          inputTokens: 97
          outputTokens: 44
