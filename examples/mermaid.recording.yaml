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
    draws the classes:
    - seconds: 7.231
      cost: 0.0
      inputTokens: 321
      outputTokens: 34
      calls:
      - request:
          model: local:default
          messages:
          - role: system
            content: Draw each diagram in Mermaid, in a code fence of its own marked mermaid. Start with the diagram type. Use only letters and digits in node ids, and put double quotes around any label that has punctuation.
          - role: user
            content: |-
              CODE:
              ```python
              class Animal:
                  legs: int


              class Dog(Animal):
                  def bark(self): ...
              ```
              Draw each class and its parent in a Mermaid classDiagram.
          - role: assistant
            content: |-
              ```mermaid
              classDiagram
                Animal : legs
                Dog --|> Animal
                Dog : bark()
              ```
          - role: user
            content: |-
              CODE:
              ```python
              class Shape:
                  name: str

                  def area(self): ...


              class Circle(Shape):
                  radius: float


              class Square(Shape):
                  side: int
              ```
              Draw each class and its parent in a Mermaid classDiagram.
          - role: assistant
            content: |-
              ```mermaid
              classDiagram
                Shape : name
                Shape : area()
                Circle --|> Shape
                Circle : radius
                Square --|> Shape
                Square : side
              ```
          - role: user
            content: |-
              CODE:
              ```python file="examples/data/library.py"
              class Item:
                  title: str

                  def lend(self): ...


              class Book(Item):
                  pages: int


              class Film(Item):
                  minutes: int
              ```
              Draw each class and its parent in a Mermaid classDiagram.
        answer:
          text: |-
            ```mermaid
            classDiagram
              Item : title
              Book --|> Item
              Book : pages
              Film --|> Item
              Film : minutes
            ```
          inputTokens: 321
          outputTokens: 34
