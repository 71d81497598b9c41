"""The project that each file belongs to, kept between keystrokes."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from promptc.compiler.scope import Project
from promptc.errors import InputError
from promptc.workspace import Workspace


def project_folder(path: Path, folders: Iterable[Path]) -> Path:
    """The git repository around a file or folder, else the editor's folder that holds it, else its own."""
    here = path if path.is_dir() else path.parent
    root = Workspace.find(here).root
    if (root / ".git").exists():
        return root
    around = [folder for folder in folders if here.is_relative_to(folder)]
    return max(around, key=lambda folder: len(folder.parts), default=here)


class Projects:
    """Finding a workspace's specs walks all of it, so a keystroke uses the last walk and never waits for the next."""

    def __init__(self) -> None:
        self._open: dict[Path, Project] = {}

    def get(self, folder: Path) -> Project:
        if folder not in self._open:
            self._open[folder] = Project.open(folder)
        return self._open[folder]

    async def reopen(self) -> None:
        for folder in list(self._open):
            try:
                self._open[folder] = await asyncio.to_thread(_walked, folder)
            except InputError:
                # The next `get` meets the same fault, and its caller shows it.
                del self._open[folder]


def _walked(folder: Path) -> Project:
    project = Project.open(folder)
    with suppress(OSError):
        _ = project.library.own_paths
    return project
