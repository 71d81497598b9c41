"""Reads SEARCH and REPLACE blocks."""

import re

from promptc.answers.proposals import Hunk, UnreadableError

SEARCH_LINE = re.compile(r"^(<{5,}+) ?SEARCH[ \t]*+$", re.MULTILINE)
_MOST_DIVIDERS = 32


def read_search_block(text: str, start: re.Match[str]) -> tuple[Hunk, int]:
    """The block that begins at a SEARCH line, and the offset after it. Its three markers are equally long."""
    size = len(start[1])
    end = re.compile(rf"\n>{{{size}}} ?REPLACE[ \t]*+$", re.MULTILINE).search(text, start.end())
    if not end:
        raise UnreadableError("a SEARCH block has no REPLACE line")
    body = text[start.end() + 1 : end.start() + 1]
    if any(len(inner[1]) == size for inner in SEARCH_LINE.finditer(body)):
        raise UnreadableError("a SEARCH block starts before the one above it has its REPLACE line")
    dividers = list(re.finditer(rf"^={{{size}}}[ \t]*+\n", body, re.MULTILINE))
    if not dividers:
        raise UnreadableError(f"a SEARCH block has no {'=' * size} line")
    if len(dividers) > _MOST_DIVIDERS:
        raise UnreadableError(f"a SEARCH block has more than {_MOST_DIVIDERS} {'=' * size} lines")
    longest, *others = (Hunk(body[: each.start()], body[each.end() :]) for each in reversed(dividers))
    return Hunk(longest.old, longest.new, other_readings=tuple(others)), end.end()


def read_search_blocks(text: str) -> tuple[Hunk, ...]:
    """The blocks of a fence that holds nothing else."""
    hunks: list[Hunk] = []
    offset = 0
    while (start := SEARCH_LINE.search(text, offset)) and not text[offset : start.start()].strip():
        hunk, offset = read_search_block(text, start)
        hunks.append(hunk)
    if text[offset:].strip():
        raise UnreadableError("the fence has text outside its SEARCH blocks")
    return tuple(hunks)
