"""Finds a table's header among its first rows, below any title."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

Record = tuple[int, list[str]]
"""The line on which a row starts, and its cells."""

SAMPLED_ROWS = 50

_NUMBER = re.compile(r"\s*[-+]?\d[\d.,]*\s*")


def find_header(records: Sequence[Record], expected: Collection[str]) -> int:
    """The index of the header: the row that names the most expected columns, else the first that is no title."""
    guess = _first_after_titles(records)
    counts = [count_expected(cells, expected) for _, cells in records]
    return guess if counts[guess] == max(counts) else counts.index(max(counts))


def count_expected(cells: Sequence[str], expected: Collection[str]) -> int:
    return len({folded(cell) for cell in cells} & {folded(name) for name in expected}) if expected else 0


def folded(name: str) -> str:
    return re.sub(r"[\s_-]", "", name.casefold())


def _first_after_titles(records: Sequence[Record]) -> int:
    filled = [sum(bool(cell.strip()) for cell in cells) for _, cells in records]
    # The table is as wide as most of its rows are; where cells are often empty, as wide as its fullest row.
    usual = max(Counter(len(cells) for _, cells in records).items(), key=lambda item: item[::-1])[0]
    width = max(count for count, (_, cells) in zip(filled, records, strict=True) if len(cells) <= usual or usual > 1)
    if width == 1:
        # In a single column, only a blank row tells a title from the header.
        gaps = [at for at in range(1, min(4, len(records) - 1)) if records[at][0] > records[at - 1][0] + 1]
        spaced_throughout = len(records) > 2 and records[-1][0] - records[0][0] >= 2 * (len(records) - 1)
        titled = gaps and not spaced_throughout and " " in "".join(records[0][1]).strip()
        return gaps[0] if titled and " " not in "".join(records[gaps[0]][1]).strip() else 0
    for at, (line, cells) in enumerate(records[:-1]):
        first = cells[0].strip()
        gap_follows = records[at + 1][0] > line + 1
        if gap_follows and first.endswith(":") and not cells[-1].strip().endswith(":"):
            continue
        set_apart = gap_follows or first.endswith(":") or first.startswith(("# ", "//"))
        is_sparse = (filled[at] == 1 and (bool(first) or width > 2)) or 2 * filled[at] < min(width, usual)
        # Merged cells that group the columns leave a half-empty row above a full row of names.
        below = records[at + 1][1]
        groups = 2 <= filled[at] <= width / 2 and filled[at + 1] == width and not any(map(_NUMBER.fullmatch, below))
        if filled[at] >= min(width, usual if usual > 1 else width) or not (set_apart or is_sparse or groups):
            break
    else:
        at = len(records) - 1
    # A row of numbers is data, so what stands above it is the header, however sparse.
    return 0 if all(_NUMBER.fullmatch(cell) for cell in records[at][1] if cell.strip()) else at
