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
    names the change:
    - seconds: 8.008
      cost: 0.0
      inputTokens: 185
      outputTokens: 31
      calls:
      - request:
          model: local:default
          messages:
          - role: system
            content: Your answer becomes a git commit message. Its first line has at most 72 characters. Only a large change gets a body, after a blank line.
          - role: user
            content: |-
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
              What do the changes above do? Open with one short sentence that starts with a verb such as Add, Fix or Change.
        answer:
          text: The changes above add a new function `total` that takes a list of prices and a discount amount, and returns the total price after applying the discount.
          inputTokens: 185
          outputTokens: 31
