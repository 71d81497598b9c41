"""One writer at a time in a workspace. The system frees the lock of a process that dies."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from promptc.errors import RefusedError, RunError
from promptc.workspace.root import Workspace
from promptc.workspace.writes import STATE

WAIT_SECONDS = 600


class BusyError(RunError):
    """Another run is writing."""


@contextmanager
def locked(workspace: Workspace, on_note: Callable[[str], None], wait: bool = True) -> Iterator[None]:
    state = workspace.root / STATE
    lock_file, ignore_file = state / "lock", state / ".gitignore"
    if state.resolve() != state or lock_file.is_symlink() or ignore_file.is_symlink():
        raise RefusedError(f"{STATE}: is or holds a link, so no journal can be kept there", hint="remove the link")
    # The journal holds copies of files that may be private.
    state.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not ignore_file.exists() or not ignore_file.stat().st_size:
        ignore_file.write_bytes(b"*\n")
    lock = FileLock(lock_file)
    try:
        try:
            lock.acquire(timeout=0)
        except Timeout:
            if not wait:
                raise
            on_note("waiting for another promptc run to finish its edits")
            lock.acquire(timeout=WAIT_SECONDS)
    except Timeout:
        raise BusyError(f"another promptc run has been applying edits for over {WAIT_SECONDS} s") from None
    try:
        yield
    finally:
        lock.release()
