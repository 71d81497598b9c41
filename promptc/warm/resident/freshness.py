"""Tells whether the code on disk is still the code that was loaded."""

import os
import site
import ssl
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path

import promptc
from promptc.shipped import SCHEMAS, SPECS

_Stamp = tuple[int, int, int] | None


class Installation:
    """Made before anything is imported, so that a change during the imports counts too."""

    def __init__(self) -> None:
        self._trees = (str(Path(promptc.__file__).parent), str(SPECS), str(SCHEMAS))
        # Installing, upgrading or removing a package changes the folder that holds it.
        self._packages = (*site.getsitepackages(), site.getusersitepackages())
        certificates = ssl.get_default_verify_paths()
        paths = (sys.executable, os.__file__, certificates.cafile, certificates.capath, *self._packages)
        self._files = {path: _stamp(path) for path in paths if path}
        self._own = self._own_files()

    def add_imported(self) -> None:
        """Libraries that were installed as editable, or that PYTHONPATH leads to."""
        covered = tuple(path + os.sep for path in (*self._trees, *self._packages, sysconfig.get_path("stdlib")))
        for module in list(sys.modules.values()):
            path = getattr(module, "__dict__", {}).get("__file__")
            if isinstance(path, str) and not path.startswith(covered):
                self._files[path] = _stamp(path)

    def changed(self) -> bool:
        return any(_stamp(path) != stamp for path, stamp in self._files.items()) or self._own_files() != self._own

    def _own_files(self) -> dict[str, _Stamp]:
        return {path: _stamp(path) for tree in self._trees for path in _files_in(tree)}


def _files_in(folder: str) -> Iterator[str]:
    for entry in list(os.scandir(folder)):
        if not entry.is_dir(follow_symlinks=False):
            yield entry.path
        elif entry.name != "__pycache__":
            yield from _files_in(entry.path)


def _stamp(path: str) -> _Stamp:
    try:
        facts = os.stat(path)  # noqa: PTH116
    except OSError:
        return None
    return facts.st_ino, facts.st_size, facts.st_ctime_ns
