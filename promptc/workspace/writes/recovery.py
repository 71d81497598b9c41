"""The two ways in which a transaction ends. Each can be killed at any point and run again."""

import errno
from collections.abc import Iterable, Sequence
from contextlib import suppress

from promptc.errors import InputError, RunError
from promptc.workspace.root import Workspace
from promptc.workspace.writes import LAST, PENDING, STATE
from promptc.workspace.writes.disk import create, current_digest, discard, sync_folders
from promptc.workspace.writes.journal import BEGUN, DONE, Entry, ForeignJournalError, Journal, load
from promptc.workspace.writes.lock import BusyError, locked

_FOREIGN = f"{PENDING} was not written in this workspace, so it is ignored; it can be deleted"


def recover_pending(workspace: Workspace) -> str | None:
    try:
        # Before the lock, which is itself a write.
        if not (load(workspace.root / PENDING, BEGUN) or load(workspace.root / PENDING, DONE)):
            return None
        with locked(workspace, lambda _: None, wait=False):
            return settle(workspace)
    except ForeignJournalError:
        return _FOREIGN
    except BusyError:
        return None
    except OSError as error:
        raise RunError(
            f"interrupted edits could not be recovered: {error}", hint=f"the old files are in {PENDING}"
        ) from None


def settle(workspace: Workspace) -> str | None:
    """Ends whatever transaction is pending, and says how. The caller holds the lock."""
    pending = workspace.root / PENDING
    try:
        done, begun = load(pending, DONE), load(pending, BEGUN)
    except ForeignJournalError:
        done = begun = None
    if done:
        finish(workspace, done)
        return f"finished an interrupted {_described(done)}"
    if begun:
        left = restore(workspace, begun, begun.entries)
        _drop_pending(workspace)
        return "\n".join([f"rolled back an interrupted {_described(begun)}", *left])
    discard(pending)
    return None


def finish(workspace: Workspace, journal: Journal) -> None:
    if journal.undoes:
        _prune(workspace, journal.folders)
        discard(workspace.root / LAST)
        _drop_pending(workspace)
    else:
        discard(workspace.root / LAST)
        (workspace.root / PENDING).rename(workspace.root / LAST)


def restore(workspace: Workspace, journal: Journal, entries: Iterable[Entry], force: bool = False) -> list[str]:
    """Puts the old files back. Without `force`, one that was edited since is left, and a note says so."""
    notes, folders = [], []
    for entry in entries:
        location, backup = workspace.root / entry.path, workspace.root / PENDING / entry.backup
        in_place = is_in_place(workspace, entry.path)
        now = current_digest(location) if in_place else "moved"
        if in_place:
            discard(journal.staged(entry, location))
        if now == entry.old or (entry.old is not None and not backup.exists()):
            continue
        if now != entry.new and not (force and in_place):
            notes.append(f"{entry.path} has changed since, so it was left as it is")
            if entry.old is not None:
                kept = f"{STATE}/{journal.token}-{entry.backup}"
                backup.replace(workspace.root / kept)
                notes[-1] += f"; its old content is in {kept}"
        elif entry.old is None:
            location.unlink()
        else:
            try:
                # A rename needs no free space.
                backup.replace(location)
            except OSError as error:
                if error.errno != errno.EXDEV:
                    raise
                create(staged := journal.staged(entry, location), backup.read_bytes(), like=backup)
                staged.replace(location)
        folders.append(location.parent)
    sync_folders(folders)
    if not journal.undoes:
        _prune(workspace, journal.folders)
    return notes


def is_in_place(workspace: Workspace, path: str) -> bool:
    """Whether the path may be written, and no link has been put on the way to it."""
    try:
        return workspace.resolve(path) == workspace.root / path
    except InputError:
        return False


def _drop_pending(workspace: Workspace) -> None:
    """The records go first and DONE last of them, so that a half-deleted journal never asks for the wrong thing."""
    for name in (BEGUN, DONE, ""):
        discard(workspace.root / PENDING / name)


def _prune(workspace: Workspace, folders: Sequence[str]) -> None:
    for folder in sorted(folders, key=len, reverse=True):
        if is_in_place(workspace, folder):
            # A folder that holds anything stays.
            with suppress(OSError):
                (workspace.root / folder).rmdir()


def _described(journal: Journal) -> str:
    paths = [entry.path for entry in journal.entries]
    more = f" and {len(paths) - 5} more" if len(paths) > 5 else ""
    return f"{'undo' if journal.undoes else 'edit'} of {', '.join(paths[:5])}{more}"
