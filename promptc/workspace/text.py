"""Bytes from disk, as text."""

import codecs
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedReader
from pathlib import Path

from promptc.errors import InputError

MAX_BYTES = 64 * 2**20
"""The largest file that is read whole."""

SAVE_AS_UTF8 = "if it is text, save it as UTF-8"


@contextmanager
def opened(location: str | Path, name: str) -> Iterator[BufferedReader]:
    """Open a regular file, turning the system's errors into ones that name it."""
    try:
        mode = os.stat(location).st_mode  # noqa: PTH116 - a Path for each of many files costs more than the call
        if not stat.S_ISREG(mode):
            raise InputError(f"{name}: {'a folder, not a file' if stat.S_ISDIR(mode) else 'not a regular file'}")
        with open(location, "rb") as stream:  # noqa: PTH123
            yield stream
    except FileNotFoundError:
        raise InputError(f"{name}: no such file") from None
    except OSError as error:
        raise InputError(f"{name}: cannot be read: {error.strerror}") from None


def read_bytes(location: str | Path, name: str) -> bytes:
    with opened(location, name) as stream:
        if os.fstat(stream.fileno()).st_size > MAX_BYTES:
            raise too_large(name)
        return stream.read()


def too_large(name: str) -> InputError:
    return InputError(
        f"{name}: too large to read whole; the limit is {MAX_BYTES // 2**20} MB",
        hint="def() with flex or maxTokens reads only the start or the end of a text file",
    )


def looks_like_text(start: bytes) -> bool:
    try:
        codecs.utf_8_decode(start, "strict", False)
    except UnicodeDecodeError:
        return False
    return b"\0" not in start


def decode(raw: bytes, name: str) -> str:
    """UTF-8 text without its BOM, and with LF for CRLF."""
    try:
        return normalize(raw.decode())
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise InputError(f"{name}:{line}: not UTF-8 text", hint=SAVE_AS_UTF8) from None


def normalize(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n")


def is_text(decoded: str) -> bool:
    """Whether what was decoded with `surrogateescape` holds neither a stray byte nor a NUL."""
    try:
        return b"\0" not in decoded.encode()
    except UnicodeEncodeError:
        return False
