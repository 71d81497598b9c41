"""Git's diff output, one file at a time, made fit to send."""

import codecs
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from promptc.workspace import secrets
from promptc.workspace.walk import Notify

_HUNK = re.compile(r"(@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@)(.*)")
_NAMED = re.compile(r"^(?:rename|copy) (?:from|to) (.*)", re.MULTILINE)
_KEY_MATERIAL = re.compile(r"[A-Za-z0-9+/]{40,}={0,2}")
# Git cuts the line that it quotes after `@@` to 80 bytes, and a credential cut short matches no rule.
_LONGEST_WHOLE_CAPTION = 76


@dataclass(frozen=True)
class Patch:
    paths: tuple[str, ...]
    """The file's name; after a rename, the old and the new."""
    header: str
    lines: list[str]


def split_patches(diff: str) -> Iterator[Patch]:
    for section in re.split(r"^(?=diff --git )", diff.replace("\r\n", "\n"), flags=re.MULTILINE):
        if section.startswith("diff --git "):
            header, mark, body = section.removesuffix("\n").partition("\n@@ ")
            names = header.partition("\n")[0].removeprefix("diff --git ")
            # Unless it was renamed, the line gives one name twice, so the middle is the place to split it.
            paths = tuple(map(_unquoted, _NAMED.findall(header))) or (_unquoted(names[: len(names) // 2])[2:],)
            yield Patch(paths, header, (mark[1:] + body).split("\n") if mark else [])


def redacted(patch: Patch, keys_nearby: Callable[[], str], table: str | None, on_note: Notify) -> Patch:
    """`keys_nearby` gives the private keys around the changes, since a hunk may show only the middle of one.

    For a table, `table` is its start as it is now, since a hunk may not show the header.
    """
    lines = [_without_cut_caption(line) for line in patch.lines]
    # In a table the line after `@@` is a row, with its columns out of place.
    heads = {at: found[1] for at, line in enumerate(lines) if table is not None and (found := _HUNK.match(line))}
    text = "\n".join("" if at in heads else line[1:] for at, line in enumerate(lines))
    text, changed = secrets.redact(text, "" if table is None else table or text)
    lines = [line[:1] + clean for line, clean in zip(lines, text.split("\n"), strict=False)]
    lines = [heads.get(at, line) for at, line in enumerate(lines)]
    hidden = {number - 1 for number in changed}
    for at, line in enumerate(lines):
        material = _KEY_MATERIAL.search(line, 1)
        if material and not re.fullmatch("[0-9a-f]+", material[0]) and material[0] in keys_nearby():
            lines[at] = f"{line[0]}{secrets.REDACTED_PREFIX}private-key>"
            hidden.add(at)
    if hidden:
        numbers = list(_line_numbers(lines))
        for number in dict.fromkeys(numbers[at] for at in sorted(hidden)):
            on_note(f"{patch.paths[-1]}:{number}: redacted a credential in the diff")
    return Patch(patch.paths, patch.header, lines)


def render(patch: Patch, numbered: bool) -> str:
    lines = patch.lines
    if numbered:
        pairs = zip(_line_numbers(lines), lines, strict=True)
        lines = [f"[{number}] {line}" if line.startswith(("+", " ")) else line for number, line in pairs]
    return "\n".join([patch.header, *lines, ""])


def _line_numbers(lines: list[str]) -> Iterator[int]:
    """For each line its number in the new file; for a removed line, in the old."""
    old = new = 0
    for line in lines:
        if hunk := _HUNK.match(line):
            old, new = int(hunk[2]), int(hunk[3])
        yield old if line.startswith("-") else new
        old += line.startswith(("-", " "))
        new += line.startswith(("+", " "))


def _without_cut_caption(line: str) -> str:
    hunk = _HUNK.match(line)
    unsafe = hunk and (len(hunk[4].encode()) > _LONGEST_WHOLE_CAPTION or _KEY_MATERIAL.search(hunk[4]))
    return hunk[1] if hunk and unsafe else line


def _unquoted(name: str) -> str:
    if not name.startswith('"'):
        return name
    return codecs.decode(name[1:-1].encode(), "unicode_escape").encode("latin-1").decode(errors="replace")
