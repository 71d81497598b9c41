"""The SQLite files in the user's cache that hold the indexes."""

import hashlib
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from platformdirs import user_cache_path

from promptc.errors import RunError

_VERSION = 1
"""Goes up when the tables, or the way that text is cut or indexed, change."""
_KEPT_SECONDS = 30 * 24 * 3600
_WAIT_SECONDS = 120


def index_path(kind: str, *key: object) -> Path:
    digest = hashlib.sha256(ascii(key).encode()).hexdigest()[:32]
    return user_cache_path("promptc") / "search" / f"{kind}-v{_VERSION}-{digest}.sqlite"


@contextmanager
def transaction(path: Path, tables: str) -> Iterator[sqlite3.Connection]:
    """One writer at a time, in this process or another. A damaged index is started again."""
    try:
        if not path.exists():
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            _remove_unused(path.parent)
        try:
            database = _connect(path, tables)
        except sqlite3.DatabaseError as error:
            if not _is_damage(error):
                raise
            path.unlink(missing_ok=True)
            database = _connect(path, tables)
        with closing(database), database:
            yield database
    except (sqlite3.DatabaseError, OSError) as error:
        if _is_damage(error):
            path.unlink(missing_ok=True)
            raise RunError("the search index was damaged, and has been removed", hint="search again") from None
        raise RunError(f"{path}: the search index cannot be used: {error}") from None


def _connect(path: Path, tables: str) -> sqlite3.Connection:
    # Its time says when it was last used.
    path.touch(mode=0o600)
    database = sqlite3.connect(path, timeout=_WAIT_SECONDS)
    try:
        database.executescript(f"BEGIN IMMEDIATE; {tables}")
    except sqlite3.Error:
        database.close()
        raise
    return database


def _is_damage(error: Exception) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def _remove_unused(folder: Path) -> None:
    for path in folder.glob("*.sqlite"):
        with suppress(OSError):
            if path.stat().st_mtime < time.time() - _KEPT_SECONDS:
                path.unlink()
