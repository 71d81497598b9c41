class Item:
    title: str

    def lend(self): ...


class Book(Item):
    pages: int


class Film(Item):
    minutes: int
