"""Cuts a text into the passages that a search returns."""

from collections.abc import Iterator
from dataclasses import dataclass
from zlib import crc32

# In characters. The longest is about what the smallest embedding models read: 256 tokens.
_SHORTEST = 400
_LONGEST = 1000


@dataclass(frozen=True)
class Passage:
    line: int
    end_line: int
    content: str


def split_passages(text: str) -> Iterator[Passage]:
    start, line = 0, 1
    while start < len(text):
        end = _cut(text, start)
        piece = text[start:end]
        content = piece.lstrip("\n")
        first = line + len(piece) - len(content)
        if content := content.rstrip():
            yield Passage(first, first + content.count("\n"), content)
        start, line = end, line + piece.count("\n")


def _cut(text: str, start: int) -> int:
    """Where a passage ends: before a heading, else after a paragraph, a line, a sentence or a word."""
    low, high = start + _SHORTEST, start + _LONGEST
    if high >= len(text):
        return len(text)
    if (heading := text.find("\n\n#", low, high)) >= 0:
        return heading + 2
    for separator in ("\n\n", "\n", ". ", "。", " "):
        places, at = [], low
        while (at := text.find(separator, at, high)) >= 0:
            at += len(separator)
            places.append(at)
        if places:
            # Chosen by the text around it, not by its offset: after an edit, later cuts soon fall where they did.
            return min(places, key=lambda place: crc32(text[place - 24 : place + 24].encode(errors="replace")))
    return high
