"""Credentials in a table, which only the name of their column gives away."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

_HEADER_CHARS = 2**16
_NAME = re.compile(
    r"(?:\w+[ .-])?\w*(?:pass(?:word|wd|phrase)|pwd|secret|(?:api|access|auth|secret)[ _-]?(?:key|token))",
    re.IGNORECASE,
)
_CLUE = re.compile(r"pass|pwd|secret|key|token", re.IGNORECASE)
_NO_SECRET = re.compile(r"|-+|<redacted:.*|true|false|yes|no|null|none|n/a", re.IGNORECASE)


class Columns(NamedTuple):
    separator: str
    indexes: frozenset[int]
    header: str


def secret_columns(text: str) -> Iterator[Columns]:
    """Each header with such a column: among a CSV file's first lines, or atop each Markdown table of a workbook."""
    first = text[:_HEADER_CHARS].split("\n", 10)[:10]
    for line in dict.fromkeys([*first, *re.findall(r"^(\|.*)\n\|[ :]*-", text, re.MULTILINE)]):
        if len(line) < _HEADER_CHARS and _CLUE.search(line):
            separator = max("\t;,|", key=line.count)
            cells = [cell[1] for cell in _cells(separator).finditer(line)]
            if indexes := frozenset(n for n, cell in enumerate(cells) if _is_secret_name(cell)):
                yield Columns(separator, indexes, line)


def secret_cells(text: str, columns: Columns) -> Iterator[tuple[int, int]]:
    """The span of each value in those columns, from the header on, or from the start of a text without it."""
    header = re.search(f"^\ufeff?{re.escape(columns.header)}\r?$", text, re.MULTILINE)
    start, index = header.end() if header else 0, 0
    end = text.find("\n\n", start) if columns.header.startswith("|") else -1
    for cell in _cells(columns.separator).finditer(text, start, len(text) if end < 0 else end):
        value = cell[1].strip(' "\r')
        if index in columns.indexes and not _NO_SECRET.fullmatch(value):
            offset = cell.start() + cell[1].index(value)
            yield offset, offset + len(value)
        index = index + 1 if cell[2] == columns.separator else 0


def is_secret_cell(column: str, value: str) -> bool:
    return _is_secret_name(column) and not _NO_SECRET.fullmatch(value.strip())


@lru_cache(maxsize=1024)
def _is_secret_name(cell: str) -> bool:
    return len(cell) < 60 and bool(_NAME.fullmatch(cell.strip(' "')))


def _cells(separator: str) -> re.Pattern[str]:
    between = re.escape(separator)
    quoted = r"(?:\\.|[^|\n])*+" if separator == "|" else rf' *+"(?:[^"]|"")*+"[^{between}\n]*+|[^{between}\n]*+'
    return re.compile(rf"({quoted})({between}|\n|\Z)")
