"""The files that finished rows were made from, so that a resume does not mix answers to old and new content."""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from promptc.errors import InputError
from promptc.plan import Plan
from promptc.workspace import Workspace

_REMEMBERED = 4096


def files_read(plan: Plan) -> list[tuple[str, str]]:
    """Without those read after a command or a function, which may be the row's own work."""
    found: dict[str, str] = {}
    for task in plan.walk():
        if task.action in ("run", "python"):
            break
        found |= {file.path: file.sha256 for file in task.seen if file.sha256}
    return list(found.items())


class Reads:
    def __init__(self, folder: Path) -> None:
        self._log = folder / "reads.jsonl"
        self._logged: set[tuple[str, str]] = set()

    def add(self, files: Iterable[tuple[str, str]]) -> None:
        """Each file is its path and its hash."""
        if new := [file for file in files if file not in self._logged]:
            if len(self._logged) > _REMEMBERED:
                self._logged.clear()
            self._logged.update(new)
            with self._log.open("ab") as stream:
                # The line end comes first, so that a line that a kill cut short spoils no other.
                stream.write(b"\n" + json.dumps(new).encode())

    def clear(self) -> None:
        self._logged.clear()
        self._log.unlink(missing_ok=True)

    def changed(self, workspace: Workspace) -> str | None:
        """A file that is gone, such as an input that was moved away when its row was done, is no change."""
        with suppress(FileNotFoundError), self._log.open("rb") as stream:
            for line in stream:
                with suppress(ValueError, TypeError):
                    for path, sha256 in json.loads(line):
                        with suppress(InputError):
                            if workspace.read(path).sha256 != sha256:
                                return str(path)
        return None
