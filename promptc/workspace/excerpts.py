"""Reads one end of a large text file, and no more."""

import os
from pathlib import Path
from typing import BinaryIO, Literal

from promptc.errors import InputError
from promptc.workspace import secrets
from promptc.workspace.text import MAX_BYTES, SAVE_AS_UTF8, is_text, normalize, opened, too_large

Keep = Literal["head", "tail"]

_BLOCK = 2**20


def read_excerpt(
    location: Path | str, name: str, chars: int, keep: Keep, redact: bool, table: str
) -> tuple[str, tuple[int, ...]] | None:
    """The text and its redacted lines, or None when it would take the whole file."""
    # A credential that the window's edge cuts in two matches no rule, so the text next to the edge is dropped.
    margin = secrets.LONGEST_SECRET
    window = chars + 2 * margin
    with opened(location, name) as stream:
        size = os.fstat(stream.fileno()).st_size
        while window < size:
            if window > MAX_BYTES:
                raise too_large(name)
            start = 0 if keep == "head" else size - window
            stream.seek(start)
            text = normalize(stream.read(window).decode(errors="surrogateescape"))
            text, lines = secrets.redact(text, table) if redact else (text, ())
            if len(text) < chars + margin:
                window *= 2
                continue
            if keep == "head":
                piece = text[:chars]
                last = piece.count("\n") + 1
                return _checked(piece, name), tuple(line for line in lines if line <= last)
            cut = len(text) - chars
            first = text.count("\n", 0, cut) + 1
            lines = tuple(line for line in lines if line >= first)
            before = _count_line_ends(stream, start) if lines else 0
            return _checked(text[cut:], name), tuple(before + line for line in lines)
    return None


def _checked(piece: str, name: str) -> str:
    if not is_text(piece):
        raise InputError(f"{name}: partly binary, or not UTF-8 text", hint=SAVE_AS_UTF8)
    return piece


def _count_line_ends(stream: BinaryIO, end: int) -> int:
    stream.seek(0)
    return sum(stream.read(min(_BLOCK, end - at)).count(b"\n") for at in range(0, end, _BLOCK))
