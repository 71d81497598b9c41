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
    describes the image, and skips one that is missing:
    - seconds: 0.351
      cost: null
      inputTokens: 10
      outputTokens: 5
      calls:
      - request:
          model: openai:scripted
          messages:
          - role: system
            content: Do what the user asks, accurately and without preamble. If you lack what you need, say so.
          - role: user
            content:
            - type: image_url
              image_url:
                url: data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGOoZ2AAAAGBAIA6MJ2kAAAAAElFTkSuQmCC
            - type: text
              text: |-
                PAGE:
                ```
                ![](dot.bmp)

                ![](gone.png)
                ```
                Write alt text for the image, which stands in PAGE: one plain sentence, in the language of PAGE, on what it shows.
                Do not start with "image of". Answer with the sentence alone.
        answer:
          text: A dark red dot.
          inputTokens: 10
          outputTokens: 5
