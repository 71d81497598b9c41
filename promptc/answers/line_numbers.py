"""Removes the `[12] ` that a model echoes from a block shown with line numbers."""

import re
from itertools import pairwise

_NUMBER = re.compile(r"^\[(\d{1,9})\](?: |$)", re.MULTILINE)
_PROSE_SUFFIXES = (".txt", ".md", ".rst", ".log")


def strip_numbers(text: str) -> str:
    return _NUMBER.sub("", text)


def first_number(text: str) -> int | None:
    found = _NUMBER.match(text)
    return int(found[1]) if found else None


def is_excerpt(text: str, before: str) -> bool:
    """Whether echoed numbers show that the text starts below the top of the file, or skips most of it."""
    numbers = _NUMBER.findall(text)
    skipped = max((int(after) - int(one) - 1 for one, after in pairwise(numbers)), default=0)
    if not numbers or (int(numbers[0]) <= 1 and 2 * skipped <= before.count("\n")):
        return False
    # In a file that has such numbers of its own, an echo shows as two in a row.
    echoed = _NUMBER.findall(strip_numbers(text)) if _NUMBER.search(before) else numbers
    return 2 * len(echoed) > sum(map(bool, text.split("\n")))


def without_echo(text: str, before: str | None, path: str) -> str:
    """A whole file without echoed numbers. Numbers that are content, as in a list of references, stay."""
    if not _NUMBER.search(text):
        return text
    lines = text.split("\n")
    numbered = [found for found in map(_NUMBER.match, lines) if found]
    mostly = 2 * len(numbered) > sum(map(bool, lines)) and first_number(text) == 1
    if not before:
        return strip_numbers(text) if mostly and not path.lower().endswith(_PROSE_SUFFIXES) else text
    old_lines = before.split("\n")
    known = set(old_lines)
    repeats_file = any(
        found.string not in known and old_lines[int(found[1]) - 1 : int(found[1])] == [rest]
        for found in numbered
        if (rest := found.string[found.end() :]).strip()
    )
    doubled = all(_NUMBER.match(found.string[found.end() :]) for found in numbered)
    if repeats_file or (mostly and (doubled or 2 * len(_NUMBER.findall(before)) < sum(map(bool, old_lines)))):
        return "\n".join(line if line in known else strip_numbers(line) for line in lines)
    return text
