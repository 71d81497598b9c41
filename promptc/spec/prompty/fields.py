"""Values that remember where they stood, so that a fault in a translation points into the original file."""

from dataclasses import dataclass
from typing import Any

from promptc.documents.document import Document, Pointer, Span


@dataclass(frozen=True, slots=True)
class Field:
    value: Any
    at: Pointer = ()

    def __bool__(self) -> bool:
        return self.value is not None and self.value != ""

    def get(self, *names: str) -> "Field":
        """The first of these keys that has a value."""
        if isinstance(self.value, dict):
            for name in names:
                if self.value.get(name) not in (None, ""):
                    return Field(self.value[name], (*self.at, name))
        return Field(None, self.at)

    def items(self) -> list[tuple[str, "Field"]]:
        pairs = self.value.items() if isinstance(self.value, dict) else ()
        return [(key, Field(value, (*self.at, key))) for key, value in pairs]

    def entries(self) -> list["Field"]:
        if isinstance(self.value, list):
            return [Field(value, (*self.at, index)) for index, value in enumerate(self.value)]
        return [self] if self else []

    def named(self) -> list[tuple[str, "Field"]]:
        """A collection that is written either as a mapping, or as a list of entries with names."""
        if not isinstance(self.value, list):
            return self.items()
        return [(entry.get("name", "id").text, entry) for entry in self.entries()]

    def becomes(self, value: Any) -> "Field":
        return Field(value, self.at)

    @property
    def text(self) -> str:
        return "" if isinstance(self.value, dict | list | None) else str(self.value).strip()

    @property
    def word(self) -> str:
        return fold(self.text)


def fold(name: str) -> str:
    """The generations and runtimes spell one name as `top_p` and as `topP`."""
    return name.lower().replace("_", "").replace("-", "")


def texts(**fields: Field) -> dict[str, Field]:
    """Those that are given, as text."""
    return {key: field.becomes(field.text) for key, field in fields.items() if field.text}


def translated(tree: dict[str, Any], original: Document) -> Document:
    """Plain data from a tree that holds Fields, with their places in the original."""
    values: dict[Pointer, Span] = {}
    keys: dict[Pointer, Span] = {}

    def plain(node: Any, at: Pointer) -> Any:
        if isinstance(node, Field):
            span = original.span(node.at)
            values[at] = Span(span.start, span.end)
            keys[at] = original.keys.get(node.at, span)
            return plain(node.value, at)
        if isinstance(node, dict):
            return {key: plain(item, (*at, key)) for key, item in node.items()}
        if isinstance(node, list):
            return [plain(item, (*at, index)) for index, item in enumerate(node)]
        return node

    return Document(original.source, plain(tree, ()), values, keys)
