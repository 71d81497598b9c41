"""Turns globs and command-line arguments into files."""

import os
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from promptc.errors import Fault, InputError
from promptc.workspace.file import File
from promptc.workspace.patterns import compile_glob, has_wildcard, split_patterns
from promptc.workspace.text import MAX_BYTES, decode, too_large
from promptc.workspace.walk import Notify, walk

if TYPE_CHECKING:
    from promptc.workspace.root import Workspace

STDIN = "stdin"


def glob(workspace: "Workspace", patterns: str | Sequence[str], on_note: Notify) -> list[File]:
    wanted, unwanted = split_patterns(patterns)
    excluded = _exclusion(workspace, unwanted, workspace.root)
    found: list[File] = []
    for pattern in wanted:
        if os.path.isfile(workspace.root / pattern):  # noqa: PTH113 - Path.is_file raises on an overlong name
            location = workspace.resolve(pattern)
            path = workspace.relative(location)
            found += [] if excluded(path) else usable([File(path, location, workspace.redact)], pattern, on_note)
        else:
            found += _search(workspace, pattern, workspace.root, excluded, on_note)
    return _once_each(found)


def inputs(workspace: "Workspace", arguments: Sequence[str], base: Path, on_note: Notify) -> list[File]:
    wanted, unwanted = split_patterns(arguments)
    excluded = _exclusion(workspace, unwanted, base)
    found: list[File] = []
    faults: list[Fault] = []
    for argument in dict.fromkeys(wanted):
        try:
            found += _expand(workspace, argument, base, excluded, on_note)
        except InputError as error:
            faults += error.faults
    if faults:
        raise InputError(faults)
    if unwanted and not found:
        raise InputError(f"no file is left by {' '.join(arguments)}", hint="a !glob takes from the files named with it")
    return _once_each(found)


def usable(files: Iterable[File], pattern: str, on_note: Notify, images_alone: bool = True) -> list[File]:
    """Skips what cannot go into a prompt. Images stay when the pattern names their type, or finds nothing else."""
    readable = []
    for file in files:
        try:
            if file.kind == "binary":
                on_note(f"{file.path}: skipped, binary or not UTF-8 text")
            else:
                readable.append(file)
        except InputError as error:
            on_note(f"{error.faults[0].message}; skipped")
    if images_alone and all(file.kind == "image" for file in readable):
        return readable
    kept = []
    for file in readable:
        if file.kind == "image" and file.suffix[1:] not in pattern.rpartition("/")[2].lower():
            on_note(f"{file.path}: skipped, a binary image")
        else:
            kept.append(file)
    return kept


def _expand(
    workspace: "Workspace", argument: str, base: Path, excluded: Callable[[str], bool], on_note: Notify
) -> list[File]:
    if argument == "-":
        return [_piped(sys.stdin.buffer, STDIN, workspace.redact)]
    spelt = base / argument.replace("\\", "/")
    if argument.startswith("/dev/") and spelt.is_fifo():
        # This is how a shell hands over `<(command)`.
        with spelt.open("rb") as pipe:
            return [_piped(pipe, argument, workspace.redact)]
    if not os.path.isdir(spelt) and (os.path.lexists(spelt) or not has_wildcard(argument)):  # noqa: PTH112
        if excluded(workspace.relative(os.path.normpath(spelt))):
            return []
        return [workspace.file_at(workspace.locate(argument, base))]
    folder = workspace.locate(_split_at_wildcard(argument, base)[0], base)
    search = _search if folder.is_relative_to(workspace.root) else _search_outside
    if found := search(workspace, argument, base, excluded, on_note):
        return found
    raise InputError(f"no file matches '{argument}'", hint="ignored, excluded, protected and binary files do not count")


def _search(
    workspace: "Workspace", pattern: str, base: Path, excluded: Callable[[str], bool], on_note: Notify
) -> list[File]:
    start, rest = _split_at_wildcard(pattern, base)
    folder = workspace.relative(workspace.resolve(start, base))
    prefix = "" if folder == "." else folder + "/"
    wanted = compile_glob(rest or "**")

    def wants_file(path: str) -> bool:
        return path.startswith(prefix) and wanted.matches(path[len(prefix) :]) and not excluded(path)

    def wants_folder(path: str) -> bool:
        inside = path.startswith(prefix) and wanted.may_match_within(path[len(prefix) :])
        return (inside or prefix.startswith(path + "/")) and not excluded(path)

    paths = walk(workspace.root, wants_file, wants_folder, on_note)
    return usable((File(path, f"{workspace.root}/{path}", workspace.redact) for path in paths), pattern, on_note)


def _search_outside(
    workspace: "Workspace", pattern: str, base: Path, excluded: Callable[[str], bool], on_note: Notify
) -> list[File]:
    """The user may name a folder anywhere, as they may a file. Its files keep their full paths."""
    start, rest = _split_at_wildcard(pattern, base)
    there = replace(workspace, root=workspace.locate(start, base))

    def in_full(path: str) -> str:
        return workspace.relative(there.root / path)

    found = _search(there, rest or "**", there.root, lambda path: excluded(in_full(path)), on_note)
    return [File(in_full(file.path), file.location, file.redact) for file in found]


def _split_at_wildcard(pattern: str, base: Path) -> tuple[str, str]:
    """The leading folders that are meant as they are spelt, and the glob that follows them."""
    segments = pattern.replace("\\", "/").split("/")
    for count, segment in enumerate(segments):
        is_glob = has_wildcard(segment) or "{" in segment
        if is_glob and not os.path.lexists(base / "/".join(segments[: count + 1])):
            return "".join(name + "/" for name in segments[:count]) or ".", "/".join(segments[count:])
    return pattern, ""


def _exclusion(workspace: "Workspace", patterns: Sequence[str], base: Path) -> Callable[[str], bool]:
    rules = []
    for pattern in patterns:
        start, rest = _split_at_wildcard(pattern, base)
        folder = workspace.relative(os.path.realpath(base / start.replace("\\", "/")))
        rules.append(("" if folder == "." else folder + "/", compile_glob(rest) if rest else None))

    def excluded(path: str) -> bool:
        return any(
            (path + "/").startswith(prefix) and (rest is None or rest.covers(path[len(prefix) :]))
            for prefix, rest in rules
        )

    return excluded


def _piped(stream: BinaryIO, name: str, redact: bool) -> File:
    raw = stream.read(MAX_BYTES + 1)
    if len(raw) > MAX_BYTES:
        raise too_large(name)
    return File.from_text(name, decode(raw, name), redact)


def _once_each(files: Iterable[File]) -> list[File]:
    return list({file.path: file for file in files}.values())
