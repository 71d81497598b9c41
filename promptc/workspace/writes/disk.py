"""The steps on disk that a transaction is made of."""

import hashlib
import os
import shutil
import stat
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path


def digest(content: bytes | None) -> str | None:
    return None if content is None else hashlib.sha256(content).hexdigest()


def current_digest(location: Path) -> str | None:
    """None when nothing is there, and no valid digest when what is there is not a plain file."""
    try:
        return digest(location.read_bytes()) if stat.S_ISREG(location.lstat().st_mode) else "not a file"
    except (FileNotFoundError, NotADirectoryError):
        return None


def create(location: Path, content: bytes, like: Path | None = None) -> None:
    """Writes a new file through to the disk, with the mode and owner of `like`. Never follows a link."""
    with location.open("xb") as stream:
        if like:
            if hasattr(os, "chown"):
                # Only root may give a file away, and root is who would otherwise take files from their owners.
                with suppress(OSError):
                    os.chown(location, (owner := like.stat()).st_uid, owner.st_gid)
            shutil.copymode(like, location)
        stream.write(content)
        stream.flush()
        os.fsync(stream.fileno())


def sync_folders(folders: Iterable[Path]) -> None:
    """Makes renames last through a power cut, on systems that let a folder be opened."""
    for folder in set(folders):
        with suppress(OSError):
            handle = os.open(folder, os.O_RDONLY)
            try:
                os.fsync(handle)
            finally:
                os.close(handle)


def discard(location: Path) -> None:
    if location.is_dir() and not location.is_symlink():
        shutil.rmtree(location)
    else:
        with suppress(FileNotFoundError, NotADirectoryError):
            location.unlink()
