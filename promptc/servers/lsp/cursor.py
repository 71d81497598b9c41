"""Where the cursor is in a spec whose YAML may be broken in mid-keystroke."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from promptc.documents.document import Document, Pointer, Span
from promptc.documents.reader import parse_document
from promptc.errors import InputError, Source
from promptc.spec.fragments import MAX_SPEC_BYTES
from promptc.spec.front_matter import split_front_matter

_ENDINGS = (": ", "]", '"', "'", "}", '"]', "}]", '"}', "}}")
_MOST_BROKEN_LINES = 8
_EXPRESSION_KEYS = ("if", "each")
_OPEN_TAG = re.compile(r"\{[{%]((?:(?!\}\}|%\}|\{[{%]).)*)\Z", re.DOTALL)


@dataclass(frozen=True)
class Cursor:
    document: Document
    offset: int
    pointer: Pointer
    """The key or the value that it is in."""
    span: Span
    on_key: bool

    @property
    def before(self) -> str:
        """The key or value, up to the cursor."""
        return self.document.source.text[self.span.start : self.offset]

    @property
    def key(self) -> str:
        """The nearest key, which for an item of a list is the list's."""
        return next((part for part in reversed(self.pointer) if isinstance(part, str)), "")

    @property
    def code(self) -> str | None:
        """The template expression or statement that is open at the cursor."""
        if self.on_key:
            return None
        if tag := _OPEN_TAG.search(self.before):
            return tag[1]
        return self.before.lstrip("\"'") if self.pointer and self.pointer[-1] in _EXPRESSION_KEYS else None

    def at(self, pointer: Pointer) -> Any:
        value = self.document.data
        for part in pointer:
            try:
                value = value[part]
            except (LookupError, TypeError):
                return None
        return value


def find_cursor(text: str, offset: int, typing: bool = False) -> Cursor | None:
    """While `typing`, a letter stands in for what is to come, and only offsets before the cursor stay right."""
    if len(text) > MAX_SPEC_BYTES:
        return None
    if typing:
        text = f"{text[:offset]}x{text[offset:]}"
    end, body = split_front_matter(text) or (len(text), len(text) + 1)
    if offset >= body:
        document = next(_readings(text, end, None), Document(Source("", text), {}))
        return Cursor(document, offset, ("prompt",), Span(body, len(text)), False)
    for document in _readings(text, end, offset + 1 if typing else None):
        for on_key, spans in ((True, document.keys), (False, document.values)):
            for pointer, span in spans.items():
                cursor = Cursor(document, offset, pointer, span, on_key)
                if span.start <= offset <= span.end and (on_key or not isinstance(cursor.at(pointer), dict | list)):
                    return cursor
        break
    return None


def _readings(text: str, end: int, typed: int | None) -> Iterator[Document]:
    """Tries to finish the line that is being typed, and blanks other lines that YAML stumbles on."""
    for _ in range(_MOST_BROKEN_LINES):
        stumbled = 0
        for attempt, length in _attempts(text, end, typed):
            try:
                yield parse_document(Source("", attempt), length, [])
            except InputError as error:
                at = error.faults[0].position
                stumbled = at.line - 1 if at else 0
        lines = text.split("\n")
        own = -1 if typed is None else text.count("\n", 0, typed)
        # What is left open on one line is noticed only on a later one.
        above = range(min(stumbled, len(lines) - 1), -1, -1)
        suspects = [number for number in above if number != own and lines[number].strip()]
        if not suspects:
            return
        broken = next((number for number in suspects if _is_broken(lines[number])), suspects[0])
        lines[broken] = " " * len(lines[broken])
        text = "\n".join(lines)


def _attempts(text: str, end: int, typed: int | None) -> Iterator[tuple[str, int]]:
    yield text, end
    if typed is not None:
        line_end = (text + "\n").index("\n", typed)
        for ending in _ENDINGS:
            yield text[:typed] + ending + text[line_end:], end + len(ending) - (line_end - typed)
        # What follows the cursor says nothing of where it is.
        for ending in (*_ENDINGS, ""):
            yield text[:typed] + ending, typed + len(ending)


def _is_broken(line: str) -> bool:
    try:
        parse_document(Source("", line))
    except InputError:
        return bool(re.match(r"[\s-]*\w+:", line))
    return False
