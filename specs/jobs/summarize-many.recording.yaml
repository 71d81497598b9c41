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
    - seconds: 21.401
      cost: 0.0
      inputTokens: 327
      outputTokens: 181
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
              What are the main points of the text above? Answer in two or three sentences.
        answer:
          text: |-
            The main points of the text above are:

            1. Bees made 40 kilos of honey this year.
            2. This is twice as much as last year.

            These points are presented in a simple and concise manner, making the text easy to understand.
          inputTokens: 81
          outputTokens: 56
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
              What are the main points of the text above? Answer in two or three sentences.
        answer:
          text: |-
            The main points of the text above are:

            1. The old bridge is closed for repairs until March.
            2. A ferry runs in its place.

            These points convey the closure of the old bridge and the introduction of a new ferry service.
          inputTokens: 76
          outputTokens: 52
      - request:
          model: local:default
          messages:
          - role: system
            content: You write short, factual summaries.
          - role: user
            content: |-
              SUMMARIES:
              ```
              bees.md: The main points of the text above are:

              1. Bees made 40 kilos of honey this year.
              2. This is twice as much as last year.

              These points are presented in a simple and concise manner, making the text easy to understand.

              bridge.md: The main points of the text above are:

              1. The old bridge is closed for repairs until March.
              2. A ferry runs in its place.

              These points convey the closure of the old bridge and the introduction of a new ferry service.

              ```
              Above are summaries of some documents. What do they say, taken together? Answer in one paragraph.
        answer:
          text: The summaries provided convey the same information as the original documents, but in a more concise and straightforward manner. The first summary states that bees made 40 kilos of honey this year, which is twice as much as last year. The second summary presents the closure of the old bridge and the introduction of a new ferry service, making the information easy to understand.
          inputTokens: 170
          outputTokens: 73
