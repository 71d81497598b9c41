description: Draws a class diagram of the given code. Add --extract mermaid to get the diagram alone.
group: example
files: examples/data/library.py
flexTokens: 20000
edits: []
system: system.diagrams
tests:
  - {description: draws the classes, keywords: [classDiagram, Book --|> Item, Film --|> Item]}
# Two worked examples keep even a small model to Mermaid's syntax.
prompt: |
  user:
  CODE:
  ```python
  class Animal:
      legs: int


  class Dog(Animal):
      def bark(self): ...
  ```
  Draw each class and its parent in a Mermaid classDiagram.

  assistant:
  ```mermaid
  classDiagram
    Animal : legs
    Dog --|> Animal
    Dog : bark()
  ```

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
  Draw each class and its parent in a Mermaid classDiagram.

  assistant:
  ```mermaid
  classDiagram
    Shape : name
    Shape : area()
    Circle --|> Shape
    Circle : radius
    Square --|> Shape
    Square : side
  ```

  user:
  {{ def("CODE", files, flex=1) }}
  Draw each class and its parent in a Mermaid classDiagram.
