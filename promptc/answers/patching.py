"""Applies a proposed edit to text. All text here has LF line ends and no BOM."""

import re
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from promptc.answers.line_numbers import first_number, is_excerpt, strip_numbers, without_echo
from promptc.answers.proposals import Hunk, ProposedEdit
from promptc.answers.search_blocks import SEARCH_LINE
from promptc.errors import RefusedError


class Splice(NamedTuple):
    start: int
    end: int
    text: str


def edited_text(edit: ProposedEdit, before: str | None) -> str:
    """The file after the edit. `before` is None when there is no such file yet."""
    if edit.form == "whole":
        return _whole(edit, before)
    if before and edit.creates:
        raise RefusedError(f"{edit.path}: the diff creates this file, but it exists")
    if before is None and any(hunk.old for hunk in edit.hunks):
        raise RefusedError(f"{edit.path}: there is no such file to change")
    text = before or ""
    final_newline = not text or text.endswith("\n")
    text = _patched(text if final_newline else text + "\n", edit)
    for hunk in edit.hunks:
        final_newline = final_newline if hunk.final_newline is None else hunk.final_newline
    return text if final_newline else text.removesuffix("\n")


def spliced(text: str, splices: Iterable[Splice]) -> str | None:
    """The text with every splice made at once, or None when two of them overlap."""
    ordered = sorted(splices)
    if any(one.end > other.start or one[:2] == other[:2] for one, other in pairwise(ordered)):
        return None
    parts, offset = [], 0
    for start, end, new in ordered:
        parts += [text[offset:start], new]
        offset = end
    return "".join(parts) + text[offset:]


def _whole(edit: ProposedEdit, before: str | None) -> str:
    marker = re.compile(r"^[ \t]*+(?:<{5,}+ ?SEARCH|>{5,}+ ?REPLACE)[ \t]*+$", re.MULTILINE)
    if before and marker.search(edit.text) and not SEARCH_LINE.search(before):
        raise RefusedError(f"{edit.path}: the fence mixes SEARCH blocks with other text")
    if before and _is_unmarked_diff(edit.text, before):
        raise RefusedError(f"{edit.path}: the fence holds a diff, but is not marked as one")
    if before and is_excerpt(edit.text, before):
        raise RefusedError(f"{edit.path}: the fence's line numbers show that it is not the whole file")
    if before and before.strip() and not edit.text.strip():
        raise RefusedError(f"{edit.path}: the fence is empty", hint="only a diff or a SEARCH block can empty a file")
    text = without_echo(edit.text.removeprefix("\ufeff"), before, edit.path)
    # A fence cannot show that a file has no final line end, so that alone is no change.
    return before if before and text == before + "\n" and not before.endswith("\n") else text


def _is_unmarked_diff(text: str, before: str) -> bool:
    """Whether every line has a diff's sign, and some are the file's own lines behind that sign."""
    signed = re.compile(r"(?:[-+ @].*+\n?+|\n)*+")
    if not signed.fullmatch(text) or signed.fullmatch(before) or "\n+" not in "\n" + text:
        return False
    known = set(before.split("\n"))
    return any(line[1:].strip() and line[1:] in known for line in text.split("\n"))


def _patched(text: str, edit: ProposedEdit) -> str:
    try:
        at_once = spliced(text, [_place(text, hunk, edit) for hunk in edit.hunks])
    except RefusedError:
        at_once = None
    if at_once is not None:
        return at_once
    # Hunks that share lines, or build on each other, are meant one after another.
    for hunk in edit.hunks:
        start, end, new = _place(text, hunk, edit)
        text = text[:start] + new + text[end:]
    return text


def _place(text: str, hunk: Hunk, edit: ProposedEdit) -> Splice:
    for reading in (hunk, *hunk.other_readings):
        if not reading.old:
            if text:
                raise RefusedError(f"{edit.path}: an edit gives no old text, so it has no place in the file")
            return Splice(0, 0, reading.new)
        for old, new in dict.fromkeys([(reading.old, reading.new), (strip_numbers(reading.old), None)]):
            if starts := _line_starts(text, old):
                start = _only(starts, text, old, edit)
                number = first_number(reading.new) if first_number(old) is None else None
                echoed = new is None or (number is not None and number == text.count("\n", 0, start) + 1)
                return Splice(start, start + len(old), strip_numbers(reading.new) if echoed else reading.new)
    old, new = hunk.old.removesuffix("\n"), hunk.new.removesuffix("\n")
    if edit.form == "search" and old.strip() and "\n" not in old + new:
        # Part of one line may be replaced, but never part of a word or a number.
        pattern = re.compile(rf"(?<!\w){re.escape(old)}(?!\w|\.\d)")
        if starts := [found.start() for found in pattern.finditer(text)]:
            start = _only(starts, text, old, edit)
            return Splice(start, start + len(old), new)
    raise RefusedError(f"{edit.path}: the old text is not in the file", hint=_quoted(hunk.old))


def _line_starts(text: str, lines: str) -> list[int]:
    """The first two places, at most, where the text has these whole lines."""
    starts = [0] if text.startswith(lines) else []
    offset = 0
    while len(starts) < 2 and (offset := text.find("\n" + lines, offset) + 1):
        starts.append(offset)
    return starts


def _only(starts: list[int], text: str, old: str, edit: ProposedEdit) -> int:
    if len(starts) > 1:
        first, second = (text.count("\n", 0, start) + 1 for start in starts[:2])
        message = f"{edit.path}: the old text is in more than one place (lines {first} and {second})"
        raise RefusedError(message, hint=_quoted(old))
    return starts[0]


def _quoted(old: str) -> str:
    return f"it starts with {old.strip().partition(chr(10))[0][:100]!r}"
