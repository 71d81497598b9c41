"""Rows from CSV, TSV, XLSX and JSON Lines, as people save them, read one at a time."""

import io
import json
import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from promptc.errors import InputError
from promptc.workspace import kinds
from promptc.workspace.headers import SAMPLED_ROWS, Record, count_expected, find_header
from promptc.workspace.separated import MAX_LINE, read_records
from promptc.workspace.text import SAVE_AS_UTF8, is_text, opened


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    """Where the row starts in its file; in a workbook, the row's number."""
    values: dict[str, Any]
    """Text by column name, except from JSON Lines, whose values keep their types."""


def read_rows(path: Path, name: str, expected: Collection[str] = ()) -> Iterator[Row]:
    """The rows of a file. The names of `expected` columns help to find the header, the separator and the sheet."""
    with opened(path, name) as stream:
        if kinds.suffix_of(path.name) in kinds.WORKBOOKS:
            yield from _rows_of_workbook(stream, name, expected)
        else:
            with io.TextIOWrapper(stream, "utf-8-sig", "surrogateescape") as text:
                yield from rows_of_text(text, name, kinds.suffix_of(path.name), expected)


def rows_of_text(text: TextIO, name: str, suffix: str, expected: Collection[str] = ()) -> Iterator[Row]:
    if suffix not in (*kinds.JSON_LINES, ".json"):
        yield from _named(read_records(_lines(text, name), name, expected), name, ragged=False)
        return
    for line, value in json_lines(text, name):
        if not isinstance(value, dict):
            raise InputError(f"{name}:{line}: a row must be a JSON object", hint="write one {...} on each line")
        yield Row(line, value)


def json_lines(text: TextIO, name: str) -> Iterator[tuple[int, Any]]:
    decoder = json.JSONDecoder(parse_constant=_refuse_constant, parse_float=_finite, object_pairs_hook=_each_once)
    for line, source in enumerate(_lines(text, name), 1):
        try:
            if source.strip():
                yield line, decoder.decode(source.removeprefix("\ufeff"))
        except json.JSONDecodeError as error:
            message = f"{name}:{line}:{error.pos + 1}: not valid JSON: {error.msg}"
            raise InputError(message, hint="write one whole {...} on each line") from None
        except (RecursionError, ValueError) as error:
            cause = "nested too deeply" if isinstance(error, RecursionError) else error
            raise InputError(f"{name}:{line}: not valid JSON: {cause}") from None


def _refuse_constant(word: str) -> None:
    raise ValueError(f"{word} is not a number; write null")


def _finite(digits: str) -> float:
    if not math.isfinite(number := float(digits)):
        raise ValueError(f"{digits:.40} is too large for a number; put it in quotes")
    return number


def _each_once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs) and (lost := [key for key, value in pairs if found[key] != value]):
        raise ValueError(f"the key {lost[0]!r:.40} has two values")
    return found


def rows_of_sheet(records: Iterator[Record], name: str, expected: Collection[str] = ()) -> Iterator[Row]:
    return _named(_from_header(records, expected)[1], name, ragged=True)


def _lines(text: TextIO, name: str) -> Iterator[str]:
    fenced = False
    for number, line in enumerate(iter(lambda: text.readline(MAX_LINE + 1), ""), 1):
        if "\0" in line:
            raise InputError(f"{name}:{number}: holds a NUL byte: binary, or UTF-16", hint=SAVE_AS_UTF8)
        if not is_text(line):
            raise InputError(f"{name}:{number}: not UTF-8 text", hint=SAVE_AS_UTF8)
        if len(line) > MAX_LINE:
            raise InputError(f"{name}:{number}: the line is longer than the limit of {MAX_LINE // 2**20} MB")
        if number == 1:
            fenced = line.startswith("```")
        # A table that was copied from a chat comes inside a Markdown fence.
        yield "\n" if fenced and (number == 1 or line.strip() == "```") else line


def _rows_of_workbook(stream: BinaryIO, name: str, expected: Collection[str]) -> Iterator[Row]:
    from promptc.workspace.workbooks import open_sheets

    with open_sheets(stream, name) as sheets:
        tables = {title: _from_header(records, expected) for title, records in sheets.items()}
        # A cover sheet or a sheet of notes has a single column.
        fit = {
            title: (count_expected(names, expected), len(names) > 1) for title, (names, _) in tables.items() if names
        }
        best = [title for title in fit if fit[title] == max(fit.values())]
        if len(best) > 1:
            raise InputError(
                f"{name}: the rows could be on any of the sheets {', '.join(map(repr, best))}",
                hint="hide the others, or save one sheet as a file of its own",
            )
        if best:
            yield from _named(tables[best[0]][1], name, ragged=True)


def _from_header(records: Iterator[Record], expected: Collection[str]) -> tuple[list[str], Iterator[Record]]:
    start = list(islice(records, SAMPLED_ROWS))
    if not start:
        return [], records
    # A sheet's rows end at their last value; padded, they look as they would in a CSV file.
    width = max(len(cells) for _, cells in start)
    at = find_header([(line, cells + [""] * (width - len(cells))) for line, cells in start], expected)
    return start[at][1], chain(start[at:], records)


def _named(records: Iterator[Record], name: str, ragged: bool) -> Iterator[Row]:
    """Rows under the first record's names. Only in a sheet (`ragged`) is a value past the last name no mistake."""
    header_line, header = next(records, (0, []))
    columns: dict[str, int] = {}
    for index, cell in enumerate(header):
        if (column := cell.strip()) and columns.setdefault(column, index) != index:
            raise InputError(f"{name}:{header_line}: two columns are named '{column}'", hint="rename one of them")
    named = set(columns.values())
    for line, cells in records:
        if not ragged and any(map(str.strip, cells[len(header) :])):
            raise InputError(
                f"{name}:{line}: {len(cells)} values, but the header on line {header_line} has {len(header)} columns",
                hint="put quotes around a value that holds the separator",
            )
        values = {column: cells[index] if index < len(cells) else "" for column, index in columns.items()}
        if len(named) < max(len(header), len(cells)):
            for index, cell in enumerate(cells):
                if index not in named and cell.strip():
                    values.setdefault(f"column {index + 1}", cell)
        yield Row(line, values)
