"""Parsed data, with the place of every key and value."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from promptc.errors import Position, Source

Pointer = tuple[str | int, ...]


class Span(NamedTuple):
    start: int
    end: int
    plain: bool = False
    """An unquoted scalar, whose type YAML had to guess."""


@dataclass(frozen=True)
class Document:
    source: Source
    data: Any
    values: dict[Pointer, Span] = field(default_factory=dict)
    keys: dict[Pointer, Span] = field(default_factory=dict)

    def span(self, pointer: Pointer) -> Span:
        """Where a value stands, or else the nearest value around it."""
        while pointer and pointer not in self.values:
            pointer = pointer[:-1]
        return self.values.get(pointer, Span(0, 1))

    def position(self, pointer: Pointer) -> Position:
        return self._position(self.span(pointer))

    def key_position(self, pointer: Pointer) -> Position:
        return self._position(self.keys.get(pointer) or self.span(pointer))

    def written(self, pointer: Pointer) -> str | None:
        """An unquoted value as it was typed."""
        span = self.values.get(pointer)
        return self.source.text[span.start : span.end] if span and span.plain else None

    def _position(self, span: Span) -> Position:
        return self.source.position(span.start, span.end - span.start)
