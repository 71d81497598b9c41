"""The record of one transaction: a folder with a copy of each old file and a list of what changes."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from promptc.errors import RunError
from promptc.workspace.writes.disk import create, discard, sync_folders

VERSION = 1
BEGUN = "begun.json"
"""Written before the first change to the workspace. Alone, it means roll back."""
DONE = "done.json"
"""Written after the last change and the last check. It means finish."""
_SEAL = "seal"


@dataclass(frozen=True)
class Entry:
    number: int
    path: str
    old: str | None
    new: str | None
    """Digests of the content. None where the file does not exist."""

    @property
    def backup(self) -> str:
        return f"{self.number}.old"


@dataclass(frozen=True)
class Journal:
    token: str
    """Makes the names of this transaction's temporary files its own."""
    entries: tuple[Entry, ...]
    folders: tuple[str, ...]
    """The folders that the run made."""
    undoes: bool = False

    def staged(self, entry: Entry, location: Path) -> Path:
        """Beside the file, because only a rename within one file system is atomic."""
        return location.with_name(f".promptc-{self.token}-{entry.number}.tmp")


class ForeignJournalError(Exception):
    """The journal was not written in this place: it was cloned, copied or unpacked."""


def save(journal: Journal, folder: Path, name: str) -> None:
    if not (folder / _SEAL).exists():
        create(folder / _SEAL, b"")
    draft = folder / "draft"
    discard(draft)
    create(draft, json.dumps({"version": VERSION, "seal": _seal(folder), **asdict(journal)}).encode())
    draft.replace(folder / name)
    sync_folders([folder, folder.parent])


def load(folder: Path, name: str) -> Journal | None:
    file = folder / name
    if folder.resolve() != folder or file.is_symlink():
        raise ForeignJournalError
    if not file.is_file():
        return None
    try:
        record = json.loads(file.read_bytes())
        sealed = record["seal"] == _seal(folder)
    except (OSError, ValueError, TypeError, KeyError, RecursionError):
        sealed = False
    if not sealed:
        raise ForeignJournalError
    if record["version"] != VERSION:
        raise RunError(
            f"{file}: written by another version of promptc (journal version {record['version']})",
            hint="run that version, or delete the folder to give up its edits",
        )
    entries = tuple(Entry(**entry) for entry in record["entries"])
    return Journal(record["token"], entries, tuple(record["folders"]), record["undoes"])


def _seal(folder: Path) -> list[int]:
    """Numbers that the file system picks and nobody can set, so a journal from elsewhere cannot know them."""
    status = (folder / _SEAL).lstat()
    return [status.st_ino, status.st_ctime_ns]
