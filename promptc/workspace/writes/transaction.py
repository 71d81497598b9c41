"""Changes several files as one: journal, stage, swap, check, commit."""

import secrets
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from promptc.errors import Fault, RefusedError, RunError
from promptc.workspace.root import Workspace
from promptc.workspace.writes import LAST, PENDING
from promptc.workspace.writes.disk import create, current_digest, digest, sync_folders
from promptc.workspace.writes.journal import BEGUN, DONE, Entry, ForeignJournalError, Journal, load, save
from promptc.workspace.writes.lock import locked
from promptc.workspace.writes.recovery import finish, is_in_place, restore, settle


@dataclass(frozen=True)
class Change:
    path: str
    """From the workspace root, with no link on the way."""
    expected: str | None
    """The digest of what the file must hold now, or None if it must not exist."""
    content: bytes | None
    """None removes the file."""


def write_files(
    workspace: Workspace,
    changes: Sequence[Change],
    on_note: Callable[[str], None],
    rejected: Callable[[], Collection[str]] = tuple,
) -> None:
    """Makes every change or none. `rejected` runs with the new files in place, and names those to take back."""
    with _exclusive(workspace, on_note):
        _require_unchanged(workspace, changes, "changed since it was read")
        made = {
            workspace.relative(folder)
            for change in changes
            for folder in (workspace.root / change.path).parents
            if not folder.exists()
        }
        _transact(workspace, changes, _journal(changes, tuple(made), undoes=False), rejected)


def undo_last(workspace: Workspace) -> list[str]:
    last = workspace.root / LAST
    if not last.exists():
        return []
    try:
        load(last, DONE)
        with _exclusive(workspace, lambda _: None):
            journal = load(last, DONE)
            if journal is None:
                return []
            # A file that the user already put back is no obstacle.
            entries = [entry for entry in journal.entries if current_digest(workspace.root / entry.path) != entry.old]
            changes = [Change(entry.path, entry.new, _old_content(last, entry)) for entry in entries]
            _require_unchanged(workspace, changes, "changed since the edit, and undoing would overwrite that work")
            _transact(workspace, changes, _journal(changes, journal.folders, undoes=True), tuple)
            return [change.path for change in changes]
    except ForeignJournalError:
        raise RefusedError(f"{LAST} was not written in this workspace, so it cannot be undone here") from None


@contextmanager
def _exclusive(workspace: Workspace, on_note: Callable[[str], None]) -> Iterator[None]:
    try:
        with locked(workspace, on_note):
            if outcome := settle(workspace):
                on_note(outcome)
            yield
    except OSError as error:
        unsettled = (workspace.root / PENDING / BEGUN).exists()
        hint = "the next promptc command finishes or rolls back" if unsettled else "no file was changed"
        raise RunError(f"the edits could not be written: {error}", hint=hint) from None


def _journal(changes: Sequence[Change], folders: tuple[str, ...], undoes: bool) -> Journal:
    entries = (Entry(number, each.path, each.expected, digest(each.content)) for number, each in enumerate(changes))
    return Journal(secrets.token_hex(6), tuple(entries), folders, undoes)


def _require_unchanged(workspace: Workspace, changes: Sequence[Change], cause: str) -> None:
    if faults := [
        Fault(f"{change.path}: {cause}")
        for change in changes
        if not is_in_place(workspace, change.path) or current_digest(workspace.root / change.path) != change.expected
    ]:
        raise RefusedError(faults)


def _old_content(folder: Path, entry: Entry) -> bytes | None:
    if entry.old is None:
        return None
    content = (folder / entry.backup).read_bytes()
    if digest(content) != entry.old:
        raise RefusedError(f"{entry.path}: its saved copy in {LAST} is damaged")
    return content


def _transact(
    workspace: Workspace, changes: Sequence[Change], journal: Journal, rejected: Callable[[], Collection[str]]
) -> None:
    pending = workspace.root / PENDING
    try:
        pending.mkdir()
        _swap(workspace, changes, journal)
        refused = set(rejected())
        restore(workspace, journal, [entry for entry in journal.entries if entry.path in refused], force=True)
        # A check may be a formatter, whose result is then what this run left.
        kept = tuple(
            replace(entry, new=current_digest(workspace.root / entry.path))
            for entry in journal.entries
            if entry.path not in refused
        )
        if not kept and not journal.undoes:
            settle(workspace)
            return
        save(replace(journal, entries=kept), pending, DONE)
    except BaseException:
        settle(workspace)
        raise
    finish(workspace, journal)


def _swap(workspace: Workspace, changes: Sequence[Change], journal: Journal) -> None:
    """Everything that needs space is written before the first file is replaced."""
    pending = workspace.root / PENDING
    steps = [(entry, workspace.root / entry.path, changes[entry.number].content) for entry in journal.entries]
    for entry, location, _ in steps:
        if entry.old is not None:
            create(pending / entry.backup, location.read_bytes(), like=location)
    save(journal, pending, BEGUN)
    for entry, location, content in steps:
        if content is not None:
            location.parent.mkdir(parents=True, exist_ok=True)
            create(journal.staged(entry, location), content, like=location if entry.old else None)
    # An editor takes no lock, and staging many files takes a while.
    _require_unchanged(workspace, changes, "changed while the edits were being written")
    for entry, location, content in steps:
        if content is None:
            location.unlink()
        else:
            journal.staged(entry, location).replace(location)
    made = [(workspace.root / folder).parent for folder in journal.folders]
    sync_folders([*made, *(location.parent for _, location, _ in steps)])
