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
    - seconds: 10.46
      cost: 0.0
      inputTokens: 276
      outputTokens: 136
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
              What is the text above about? Answer in two sentences.
        answer:
          text: The text above is about the production of honey by bees in a town. It states that the town's bees made 40 kilos of honey this year, which is twice as much as last year.
          inputTokens: 76
          outputTokens: 42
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
              What is the text above about? Answer in two sentences.
        answer:
          text: The text above is about a bridge that is closed for repairs until March. A ferry is used instead of the old bridge.
          inputTokens: 71
          outputTokens: 25
      - request:
          model: local:default
          messages:
          - role: system
            content: You write short, factual summaries.
          - role: user
            content: |-
              SUMMARIES:
              ```
              bees.md: The text above is about the production of honey by bees in a town. It states that the town's bees made 40 kilos of honey this year, which is twice as much as last year.

              bridge.md: The text above is about a bridge that is closed for repairs until March. A ferry is used instead of the old bridge.

              ```
              Above are summaries of some documents. What do they say, taken together? Answer in one paragraph.
        answer:
          text: The documents provided give a brief overview of the production of honey by bees in a town and the closure of a bridge due to repairs. The town's bees made 40 kilos of honey this year, which is twice as much as last year. The bridge is closed until March, and a ferry is used instead of the old bridge.
          inputTokens: 129
          outputTokens: 69
