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
    names the change:
    - seconds: 0.745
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
            content: |-
              COMMITS:
              ```
              Allow a discount
              ```
              CHANGES:
              ```
              diff --git a/shop.py b/shop.py
              index aa11c87..6c5d21e 100644
              --- a/shop.py
              +++ b/shop.py
              @@ -1,2 +1,2 @@
              -def total(prices):
              -    return sum(prices)
              +def total(prices, discount=0):
              +    return sum(prices) - discount
              ```
              Describe these changes for a pull request, in Markdown with no title. Say in a sentence or two what they do,
              then list the ones that a reviewer should know of. Claim no test or reason that you cannot see.
        answer:
          text: '`total` now takes an optional discount, and subtracts it from the sum.'
          inputTokens: 10
          outputTokens: 5
