"""What Word and Excel files share: each is a zip archive of XML."""

import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

from promptc.errors import InputError


@contextmanager
def reading(name: str, kind: str) -> Iterator[None]:
    """Report a damaged file, whichever of its many errors the zip, XML or document library raises for it."""
    try:
        with warnings.catch_warnings():
            # The libraries warn of styling that they drop, which a prompt has no use for.
            warnings.filterwarnings("ignore", module="openpyxl")
            yield
    except InputError:
        raise
    except Exception as error:
        message = f"{name}: cannot be read as {kind}: it is corrupt, needs a password or is another kind of file"
        raise InputError(message, hint=str(error)[:200]) from None


def check_unpacked_size(stream: BinaryIO, name: str, limit: int, streamed: str | None = None) -> None:
    """Refuse an archive whose XML would not fit in memory. Parts under `streamed` are never held whole."""
    with zipfile.ZipFile(stream) as archive:
        parts = [part for part in archive.infolist() if "/media/" not in part.filename]
    if sum(part.file_size for part in parts if not (streamed and part.filename.startswith(streamed))) > limit:
        raise InputError(f"{name}: too large when unpacked; the limit is {limit // 2**20} MB")
