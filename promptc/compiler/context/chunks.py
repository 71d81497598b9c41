"""Splits text into pieces that each fit a number of tokens."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

from promptc.compiler.tokens import LONGEST_TOKEN, byte_length, count_text, span
from promptc.errors import InputError
from promptc.workspace import File, Page

_FEWEST_TOKENS = 4
"""One character can take this many."""


@dataclass(frozen=True)
class Chunk:
    TEMPLATE_FIELDS: ClassVar = frozenset({"content", "text", "path", "line", "endLine"})

    content: str
    path: str | None
    line: int
    endLine: int
    file: File | None = field(default=None, repr=False, compare=False)
    page: int | None = None
    """The page whose lines `line` counts, for a chunk of a page."""

    @property
    def text(self) -> str:
        return self.content

    def __str__(self) -> str:
        return self.content


def chunk(value: Any, tokens: int, encoding: str) -> list[Chunk]:
    """The chunks of a text, a file or a list of them, in order. Joined, the chunks of each give all its text."""
    if not isinstance(tokens, int | float) or not tokens >= _FEWEST_TOKENS or tokens % 1 != 0:
        raise InputError(f"chunk(): tokens must be a whole number of {_FEWEST_TOKENS} or more, not {tokens!r:.60}")
    chunks = []
    for text, file, line, page in _texts(value):
        for content in _split(text, int(tokens), encoding):
            path = file.path if file else None
            chunks.append(Chunk(content, path, line, line + content.count("\n", 0, -1), file, page))
            line += content.count("\n")
    return chunks


def _texts(value: Any) -> Iterator[tuple[str, File | None, int, int | None]]:
    if isinstance(value, str):
        yield value, None, 1, None
    elif isinstance(value, File):
        yield value.content, value, 1, None
    elif isinstance(value, Page):
        yield value.content, value.file, 1, value.number
    elif isinstance(value, Chunk):
        yield value.content, value.file, value.line, value.page
    elif isinstance(value, Iterable) and not isinstance(value, Mapping | bytes):
        for item in value:
            yield from _texts(item)
    elif value is not None:
        raise InputError(f"chunk() splits text or files, not {value!r:.60}", hint="the batch filter splits a list")


def _split(text: str, tokens: int, encoding: str) -> Iterator[str]:
    start = 0
    while start < len(text):
        window = text[start : start + tokens * 8]
        length = span(window, tokens, encoding)
        if length == len(window):
            window = text[start : start + tokens * LONGEST_TOKEN + 1]
            length = span(window, tokens, encoding)
        while True:
            if start + length < len(text):
                length = window.rfind("\n", 0, length) + 1 or max(length, 1)
            piece = window[:length]
            # Text that is cut off from what follows can take more tokens than it did in place.
            if byte_length(piece) <= tokens or count_text(piece, encoding) <= tokens:
                break
            length -= 1
        yield piece
        start += length
