"""What is kept beside an output file so that its batch can be resumed, and the lock on both."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from shutil import copymode

from filelock import FileLock, Timeout

from promptc.errors import InputError

VERSION = 1
# The workers of a batch that was killed a moment ago hold its lock until they notice.
_LOCK_SECONDS = 2


@dataclass
class Submission:
    """Rows that were handed to a provider's batch API."""

    file: str
    host: str
    spans: list[list[int]]
    """The first and last number of each run of rows."""
    batch: str | None = None
    """None until the provider has confirmed it."""

    def numbers(self) -> Iterator[int]:
        return (number for first, last in self.spans for number in range(first, last + 1))


@dataclass
class State:
    folder: Path
    digests: Mapping[str, str]
    submissions: list[Submission] = field(default_factory=list)
    resumed: bool = False

    def save(self) -> None:
        data = {"version": VERSION, "digests": self.digests, "submissions": list(map(asdict, self.submissions))}
        self.replace(self.folder / "state.json", [json.dumps(data).encode()])

    def replace(self, path: Path, pieces: Iterable[bytes]) -> None:
        """The file is at all times either the old one or the new one, whole."""
        draft = self.folder / "draft"
        with draft.open("wb") as stream:
            with suppress(FileNotFoundError):
                copymode(path, draft)
            stream.writelines(pieces)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(path)


def afresh(name: str) -> str:
    return f"to start afresh, delete {name} or give another --out"


@contextmanager
def open_state(out: Path, name: str, digests: Mapping[str, str]) -> Iterator[State]:
    """Refuses a file that another batch is writing, that no batch wrote, or that other inputs gave."""
    folder = out.with_name(f".{out.name}.promptc")
    if out.exists() and (not out.is_file() or (out.stat().st_size and not folder.is_dir())):
        raise _not_ours(name)
    out.parent.mkdir(parents=True, exist_ok=True)
    # It holds a copy of the results, which may be private.
    folder.mkdir(mode=0o700, exist_ok=True)
    lock = FileLock(folder / "lock")
    try:
        lock.acquire(timeout=_LOCK_SECONDS)
    except Timeout:
        raise InputError(f"another batch is writing {name}", hint="wait for it, or give another --out") from None
    try:
        (folder / ".gitignore").write_bytes(b"*\n")
        yield _resumed(out, name, folder, digests)
    finally:
        lock.release()


def _resumed(out: Path, name: str, folder: Path, digests: Mapping[str, str]) -> State:
    written = out.exists() and out.stat().st_size > 0
    try:
        data = json.loads((folder / "state.json").read_bytes())
        if data["version"] != VERSION:
            raise ValueError("another version")
        earlier = State(folder, dict(data["digests"]), [Submission(**each) for each in data["submissions"]], True)
    except FileNotFoundError:
        if written:
            raise _not_ours(name) from None
    except (ValueError, LookupError, TypeError):
        if out.exists():
            message = f"cannot resume {name}: its state is damaged, or from another version of promptc"
            raise InputError(message, hint=afresh(name)) from None
    else:
        changed = [part for part in digests if digests[part] != earlier.digests.get(part)]
        if changed and out.exists():
            raise InputError(f"cannot resume {name}: {' and '.join(changed)} changed", hint=afresh(name))
        if not changed:
            # Even without the output file, as what a provider is working on has been paid for.
            return earlier
    return State(folder, digests)


def _not_ours(name: str) -> InputError:
    message = f"{name} exists, and is not the output of a batch that can be resumed"
    return InputError(message, hint="move it away, or give another --out")
