"""`sliceHead` and `sliceTail`: the first and last items, lines or rows."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TypeVar

from promptc.spec.block_options import Options

_Item = TypeVar("_Item")
Row = tuple[int, str]
"""A line number and the text that starts there, with its line end."""

_LINE = re.compile(r"[^\n]*\n|[^\n]+")
# A quote opens a cell only at the cell's start, whatever the separator, and a line end inside it ends no row.
_RECORD = re.compile(r'(?=[\s\S])(?:(?<![^,;\t|\n])"(?:[^"]|"")*+"|[^\n])*+\n?')


def ends(items: Sequence[_Item], options: Options) -> Sequence[_Item]:
    head, tail = options.slice_head or 0, options.slice_tail or 0
    if not 0 < head + tail < len(items):
        return items
    return [*items[:head], *items[len(items) - tail :]]


def describe(options: Options, unit: str) -> str:
    sides = {"first": options.slice_head, "last": options.slice_tail}
    return f"only the {' and '.join(f'{side} {count}' for side, count in sides.items() if count)} of its {unit}"


def slice_rows(text: str, table: str | None, name: str, options: Options) -> list[Row] | None:
    """What a slice keeps of a text, a `csv` table or `markdown` tables. None when that is all of it."""
    kept: list[Row] = []
    dropped = False
    for header, rows in _tables(text, table, name):
        chosen = ends(rows, options)
        kept += [*header, *chosen]
        dropped |= len(chosen) < len(rows)
    return kept if dropped else None


def header_of(text: str, table: str, name: str) -> list[Row]:
    """The rows that name the columns of a text's only table."""
    tables = list(_tables(text, table, name))
    return tables[0][0] if len(tables) == 1 else []


def _tables(text: str, table: str | None, name: str) -> Iterator[tuple[list[Row], list[Row]]]:
    """Each run of rows, after the rows that always stay."""
    if table is None:
        yield [], list(enumerate(_LINE.findall(text), 1))
    elif table == "markdown":
        for is_table, run in groupby(enumerate(_LINE.findall(text), 1), lambda row: row[1].startswith("|")):
            rows = list(run)
            yield (rows[:2], rows[2:]) if is_table else (rows, [])
    else:
        from promptc.workspace.separated import read_records

        rows = list(_records(text))
        header_line, _ = next(read_records((line[0] for line in _LINE.finditer(text)), name, ()), (0, []))
        first = sum(line <= header_line for line, _ in rows)
        yield rows[:first], rows[first:]


def _records(text: str) -> Iterator[Row]:
    line = 1
    for record in _RECORD.findall(text):
        if record.strip(",;\t| \n"):
            yield line, record
        line += record.count("\n")
