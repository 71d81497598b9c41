"""CSV and its relatives: works out the separator, then reads a record at a time."""

import csv
import re
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice

from promptc.errors import InputError
from promptc.workspace import kinds
from promptc.workspace.headers import SAMPLED_ROWS, Record, count_expected, find_header

MAX_LINE = 16 * 2**20

_SEPARATORS = "\t;,|"
_ONE_COLUMN = "\x1f"
_DECLARED = re.compile(r'"?sep=([^\r\n"])"?[\s,;]*', re.IGNORECASE)
_SAMPLED_CHARS = 2**16


def read_records(lines: Iterator[str], name: str, expected: Collection[str]) -> Iterator[Record]:
    """The records that are not blank, from the header on."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
    start, size = [], 0
    for line in lines:
        start.append(line)
        size += len(line)
        if size > _SAMPLED_CHARS and len(start) > 4:
            break
    separators = _SEPARATORS
    if start and (declared := _DECLARED.fullmatch(start[0])):
        start[0], separators = "\n", declared[1]
    _, separator, header = max((_try(start, s, name, expected) for s in separators), key=lambda trial: trial[0])
    if header is None:
        header = (1, [])
    elif len(header[1]) == 1 and len(separators) > 1:
        # With nothing to separate, a spreadsheet leaves `1,50` unquoted.
        separator = _ONE_COLUMN
    spaced = len(header[1]) > 1 and all(cell.startswith(" ") for cell in header[1][1:])
    rest = islice(chain(start, lines), header[0] - 1, None)
    return _parse(rest, name, separator, header[0], spaced, strict=True)


def _try(
    start: list[str], separator: str, name: str, expected: Collection[str]
) -> tuple[tuple[int, ...], str, Record | None]:
    """How well a separator explains the start of the file, and the header that it gives."""
    records = list(islice(_parse(start, name, separator), SAMPLED_ROWS))
    if not records:
        return (1, 0, 0, 0), separator, None
    at = find_header(records, expected)
    line, header = records[at]
    named = count_expected(header, expected)
    if at and not named and _is_prose(records, at):
        at, (line, header) = 0, records[0]
    fitting = sum(1 < len(cells) <= len(header) for _, cells in records[at:])
    promised = separator == "\t" and kinds.suffix_of(name) == ".tsv" and len(header) > 1
    split_at_top = at == 0 and len(header) > 1 and all(len(cells) > 1 for _, cells in records[1:2])
    return (named, promised, fitting + split_at_top, len(header)), separator, (line, header)


def _is_prose(records: list[Record], at: int) -> bool:
    """Whether a lone name above `Smith, Jo` heads one column, rather than being the title of two."""
    adjacent = records[at][0] == records[0][0] + at
    return adjacent and len(records[0][1]) == 1 and all(cell.startswith(" ") for cell in records[at][1][1:])


def _parse(
    lines: Iterable[str], name: str, separator: str, first: int = 1, spaced: bool = False, strict: bool = False
) -> Iterator[Record]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=spaced, strict=strict)
    line = first
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield line, cells
            line = first + reader.line_num
    except csv.Error as error:
        cause = "text follows a closing quote" if "expected after" in str(error) else "a quote is never closed"
        raise InputError(f"{name}:{line}: {cause}", hint='inside a quoted value, write " as ""') from None
