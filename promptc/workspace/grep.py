"""Searches files with a regular expression."""

import copy
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, ClassVar

from promptc.errors import InputError
from promptc.workspace import secrets
from promptc.workspace.file import File
from promptc.workspace.walk import Notify

if TYPE_CHECKING:
    import regex

MAX_MATCHES = 100_000
MAX_UNROLLED = 200_000
SECONDS_A_FILE = 2.0
"""For each 8 MB of a larger file."""


@dataclass(frozen=True)
class Match:
    TEMPLATE_FIELDS: ClassVar = frozenset({"text", "path", "line", "groups", "file"})

    text: str
    path: str
    line: int
    groups: tuple[str, ...]
    """The captured groups in order; empty text for one that took no part."""
    start: int
    end: int
    """With `start`, offsets in the file's unredacted text, without BOM and with LF line ends."""
    exact: bool
    """Whether `text` is what the file holds there: neither redacted nor converted."""
    file: File = field(repr=False, compare=False)

    def __str__(self) -> str:
        return self.text


def grep(expression: str, files: Iterable[File], on_note: Notify) -> list[Match]:
    import regex

    if isinstance(expression, str) and _unrolled_size(expression) > MAX_UNROLLED:
        raise InputError(f"the counted repeats in '{expression}' are too large")
    try:
        pattern = regex.compile(expression, regex.MULTILINE)
    except (regex.error, TypeError, RecursionError, OverflowError) as error:
        raise InputError(f"{expression!r} is not a valid regular expression: {error}") from None
    found: list[Match] = []
    for listed in files:
        # Searching a copy lets the text of a file without matches be freed at once.
        file = copy.copy(listed)
        try:
            _ = file.unredacted
        except InputError as error:
            on_note(f"{error.faults[0].message}; skipped")
            continue
        try:
            for match in _search(pattern, file, on_note):
                found.append(match)
                if len(found) > MAX_MATCHES:
                    raise InputError(f"'{expression}' has more than {MAX_MATCHES:,} matches", hint="narrow the search")
        except (TimeoutError, MemoryError):
            raise InputError(
                f"{file.path}: the search for '{expression}' took too long",
                hint="nested repeats such as (a+)+ can take for ever",
            ) from None
    return found


def _unrolled_size(expression: str) -> int:
    """The compiler writes out each counted repeat, with no time limit, so nested ones can fill the memory."""
    sizes, last = [0], 0
    for token in re.finditer(r"\\.|\[(?:\\.|[^\]\\])+\]|\{(\d+)(?:,\d*)?\}|.", expression, re.DOTALL):
        if token[0] == "(":
            sizes.append(0)
        elif token[1]:
            sizes[-1] += last * int(token[1][:12])
        else:
            last = sizes.pop() if token[0] == ")" and len(sizes) > 1 else 1
            sizes[-1] += last
    return sum(sizes)


def _search(pattern: "regex.Pattern[str]", file: File, on_note: Notify) -> Iterator[Match]:
    # The redacted text is searched: otherwise whether a guess matches would give a credential away, a letter at a time.
    original = file.unredacted
    hidden = secrets.find_secrets(original, original if file.is_table else "") if file.redact else []
    text = secrets.replace_secrets(original, hidden)
    offsets = _Offsets(original, hidden)
    line, counted = 1, 0
    for hit in pattern.finditer(text, timeout=SECONDS_A_FILE * max(1, len(text) / 2**23)):
        line += text.count("\n", counted, hit.start())
        counted = max(counted, hit.start())
        start, end = offsets.original(hit.start(), False), offsets.original(hit.end(), True)
        redacted = original[start:end] != hit[0]
        if redacted:
            on_note(f"{file.path}:{line}: redacted a credential")
        yield Match(hit[0], file.path, line, hit.groups(""), start, end, file.kind == "text" and not redacted, file)


class _Offsets:
    """Maps offsets in the redacted text back to the original."""

    def __init__(self, original: str, hidden: list[secrets.Secret]) -> None:
        self._hidden = hidden
        self._starts: list[int] = []
        self._ends: list[int] = []
        shift = 0
        for secret in hidden:
            length = len(secret.marker(original))
            self._starts.append(secret.start + shift)
            self._ends.append(secret.start + shift + length)
            shift += length - (secret.end - secret.start)

    def original(self, offset: int, is_end: bool) -> int:
        index = bisect_left(self._starts, offset) - 1
        if index < 0:
            return offset
        secret, beyond = self._hidden[index], offset - self._ends[index]
        if beyond >= 0:
            return secret.end + beyond
        return secret.end if is_end else secret.start
