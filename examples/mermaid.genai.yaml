description: Draws a class diagram of the given code. Add --extract mermaid to get the diagram alone.
group: example
files: examples/data/library.py
flexTokens: 20000
edits: []
system: system.diagrams
tests:
  - {description: draws the classes, keywords: [classDiagram, Item <|-- Book, Item <|-- Film]}
prompt: |
  user:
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
  Draw a class diagram of CODE.

  assistant:
  ```mermaid
  classDiagram
    Shape <|-- Circle
    Shape <|-- Square
    Shape : name
    Shape : area()
    Circle : radius
    Square : side
  ```

  user:
  {{ def("CODE", files, flex=1) }}
  Draw a class diagram of CODE.
