"""The cells of an Excel workbook as text, a row at a time."""

import datetime
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice
from typing import Any, BinaryIO

from promptc.workspace.headers import Record
from promptc.workspace.office import check_unpacked_size, reading

MAX_SHARED_XML = 256 * 2**20

_KIND = "an Excel workbook"
_PADDED = re.compile(r"0[0\\ -]*0")


@contextmanager
def open_sheets(stream: BinaryIO, name: str) -> Iterator[dict[str, Iterator[Record]]]:
    """The rows that are not blank, for each visible sheet by its title."""
    import openpyxl

    with reading(name, _KIND):
        check_unpacked_size(stream, name, MAX_SHARED_XML, streamed="xl/worksheets/")
        workbook = openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False)
    with closing(workbook):
        yield {sheet.title: _records(sheet, name) for sheet in workbook.worksheets if sheet.sheet_state == "visible"}


def _records(sheet: Any, name: str) -> Iterator[Record]:
    # Some programs state a sheet's size wrongly, and the reader would stop there.
    sheet.reset_dimensions()
    rows = enumerate(sheet.iter_rows(), 1)
    while True:
        with reading(name, _KIND):
            some = [(line, [_as_typed(cell) for cell in row]) for line, row in islice(rows, 64)]
        if not some:
            return
        for line, cells in some:
            while cells and not cells[-1].strip():
                cells.pop()
            if cells:
                yield line, cells


def _as_typed(cell: Any) -> str:
    value = cell.value
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if not isinstance(value, int | float):
        return str(value)
    layout: str = cell.number_format
    if layout.endswith("%") and not layout.endswith("\\%"):
        return f"{value * 100:.15g}%"
    if value != int(value):
        return f"{value:.15g}"
    if value >= 0 and _PADDED.fullmatch(layout):
        # A postcode typed as 0150 is stored as 150, under the format 0000.
        digits = str(int(value)).zfill(layout.count("0"))
        extra = len(digits) - layout.count("0")
        return digits[:extra] + layout.replace("\\", "").replace("0", "{}").format(*digits[extra:])
    return str(int(value))
