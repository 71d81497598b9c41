"""Walks a folder in a stable order, leaving out what a `.gitignore` lists and what is protected."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from promptc.errors import InputError
from promptc.workspace.ignores import IgnoreFile, parse_ignore_file
from promptc.workspace.protected import is_protected, is_protected_name

Notify = Callable[[str], None]

RECORDING_SUFFIX = ".recording.yaml"
"""Left out too: a spec that found its own recording would no longer match it."""

_Ignores = tuple[tuple[int, IgnoreFile], ...]
"""The ignore files in force, innermost first, each with the length of its folder's path."""


def walk(
    root: Path,
    wants_file: Callable[[str], bool],
    wants_folder: Callable[[str], bool],
    on_note: Notify,
    suffixes: tuple[str, ...] = (),
) -> Iterator[str]:
    """Relative paths in order of name, a folder's own files before those of its subfolders.

    With `suffixes`, other files are dropped at once. Every command looks for specs, and most files are none.
    """
    endings = (*suffixes, ".gitignore") if suffixes else ""
    pending = [("", _with_ignore_file((), root / ".git/info/exclude", ""))]
    while pending:
        folder, ignores = pending.pop()
        try:
            with os.scandir(f"{root}/{folder}") as listing:
                entries = {e.name: e for e in listing if e.name.endswith(endings) or e.is_dir(follow_symlinks=False)}
        except OSError as error:
            on_note(f"{folder or '.'}: skipped, cannot be listed: {error.strerror}")
            continue
        if ".gitignore" in entries:
            ignores = _with_ignore_file(ignores, root / folder / ".gitignore", folder)
        subfolders = []
        for name in sorted(entries):
            entry, path = entries[name], folder + name
            if entry.is_dir(follow_symlinks=False) and not _is_junction(entry):
                if wants_folder(path) and not is_protected_name(name) and not _ignored(path, True, ignores):
                    subfolders.append((path + "/", ignores))
            elif name.endswith(RECORDING_SUFFIX):
                continue
            elif wants_file(path) and not is_protected_name(name) and not _ignored(path, False, ignores):
                if not entry.is_file(follow_symlinks=False) and (fault := _fault_of_link(root, path)):
                    on_note(f"{path}: skipped, {fault}")
                else:
                    yield path
        pending.extend(reversed(subfolders))


def _with_ignore_file(ignores: _Ignores, file: Path, folder: str) -> _Ignores:
    try:
        text = file.read_text("utf-8-sig", "surrogateescape") if file.is_file() else ""
    except OSError as error:
        raise InputError(f"{file}: cannot be read: {error.strerror}") from None
    return ((len(folder), parse_ignore_file(text)), *ignores) if text else ignores


def _ignored(path: str, is_folder: bool, ignores: _Ignores) -> bool:
    for depth, file in ignores:
        if (verdict := file.verdict(path[depth:], is_folder)) is not None:
            return verdict
    return False


def _is_junction(entry: os.DirEntry[str]) -> bool:
    """Windows reports a junction as a plain folder, though it leads elsewhere as a link does."""
    return os.name == "nt" and getattr(entry.stat(follow_symlinks=False), "st_reparse_tag", 0) == 0xA0000003


def _fault_of_link(root: Path, path: str) -> str:
    try:
        target = Path(os.path.realpath(root / path, strict=True))
    except OSError as error:
        return f"a link that cannot be followed: {error.strerror}"
    if not target.is_relative_to(root):
        return "a link that leaves the workspace"
    if is_protected(target.relative_to(root).as_posix()):
        return "a link to a protected file"
    if target.is_dir():
        return "a link to a folder"
    return "" if target.is_file() else "not a regular file"
