"""The workspace: the folder that specs, templates and tools may see."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from promptc.errors import InputError
from promptc.workspace import selection
from promptc.workspace.file import File
from promptc.workspace.grep import Match, grep
from promptc.workspace.protected import WHY_PROTECTED, is_protected
from promptc.workspace.walk import Notify, walk

_DRIVE = re.compile(r"[A-Za-z]:")


@dataclass(frozen=True)
class Workspace:
    root: Path
    redact: bool = True

    def __post_init__(self) -> None:
        object.__setattr__(self, "root", Path(os.path.realpath(self.root)))

    @classmethod
    def find(cls, start: Path | None = None, redact: bool = True) -> "Workspace":
        """The git repository or work tree around `start` (the current folder by default), else that folder."""
        folder = Path(os.path.realpath(start or Path.cwd()))
        if folder.is_file():
            folder = folder.parent
        return cls(next((f for f in (folder, *folder.parents) if (f / ".git").exists()), folder), redact)

    def resolve(self, path: str | Path, base: Path | None = None) -> Path:
        """Where a path really leads. It need not exist, but must be inside the workspace and not protected."""
        location = self.locate(path, base)
        if not location.is_relative_to(self.root) or (os.name != "nt" and _DRIVE.match(str(path))):
            raise InputError(f"{path}: outside the workspace")
        return location

    def locate(self, path: str | Path, base: Path | None = None) -> Path:
        """Like `resolve`, for a path that the user typed, which may lie anywhere."""
        if not isinstance(path, str | Path) or "\0" in str(path):
            raise InputError(f"{path!r} is not a path")
        spelt = self.root / (base or "") / str(path).replace("\\", "/")
        try:
            location = Path(os.path.realpath(spelt))
            # At a link loop, realpath gives up and leaves the links in the rest of the path unresolved.
            settled = os.path.realpath(location) == str(location)
        except (OSError, ValueError, RecursionError):
            settled = False
        if not settled:
            raise InputError(f"{path}: cannot be followed: a link loop, or not a valid path")
        if is_protected(self.relative(location)) or is_protected(self.relative(Path(os.path.normpath(spelt)))):
            raise InputError(f"{path}: protected", hint=WHY_PROTECTED)
        return location

    def relative(self, path: str | Path) -> str:
        """The path as messages and prompts give it: from the root, with forward slashes."""
        full = self.root / path
        return (full.relative_to(self.root) if full.is_relative_to(self.root) else full).as_posix()

    @staticmethod
    def is_protected(relative: str) -> bool:
        return is_protected(relative)

    def walk(self, suffixes: tuple[str, ...] = ()) -> Iterator[str]:
        """Every file that is neither ignored nor protected, or those whose names end in one of the suffixes."""
        return walk(self.root, lambda path: path.endswith(suffixes or ""), lambda _: True, _unheard, suffixes)

    def glob(self, patterns: str | Sequence[str], on_note: Notify | None = None) -> list[File]:
        return selection.glob(self, patterns, on_note or _unheard)

    def inputs(self, arguments: Sequence[str], base: Path, on_note: Notify | None = None) -> list[File]:
        """The files that command-line arguments name: files, folders, globs, `!globs` and `-`."""
        return selection.inputs(self, arguments, base, on_note or _unheard)

    def read(self, path: str | Path, base: Path | None = None) -> File:
        return self.file_at(self.resolve(path, base))

    def file_at(self, location: Path) -> File:
        """The file at a location that `resolve` or `locate` gave. Fails now if it cannot be opened."""
        file = File(self.relative(location), location, self.redact)
        _ = file.kind
        return file

    def grep(self, regex: str, patterns: str | Sequence[str], on_note: Notify | None = None) -> list[Match]:
        return grep(regex, self.glob(patterns, on_note), on_note or _unheard)


def _unheard(note: str) -> None:
    pass
