"""The libraries of the sandbox: installed once into the user's cache, and shown to the sandbox read-only."""

import os
import shutil
import sys
import sysconfig
import tempfile
from collections.abc import Callable
from pathlib import Path

from promptc.errors import RunError
from promptc.tools.sandbox.process import run_process

REQUIREMENTS = ("pandas>=2.2,<4", "matplotlib>=3.9,<4")
VERSION = 1
"""Goes up when the requirements change."""
INSTALL_SECONDS = 600
# uv is to trust what the system does, as pip does. Its releases differ in the name that they read.
_SYSTEM_CERTIFICATES = {"UV_SYSTEM_CERTS": "1", "UV_NATIVE_TLS": "1"}


async def installed_packages(cache: Path, note: Callable[[str], None]) -> Path:
    """The folder that holds the libraries, built for the Python that runs promptc."""
    folder = cache / "sandbox" / f"v{VERSION}-{sysconfig.get_config_var('SOABI')}"
    if folder.is_dir():
        return folder
    note(f"installing pandas and matplotlib for the sandbox, once, in {folder}")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as name:
        scratch = Path(name)
        for command in _commands(scratch):
            # Run away from the workspace, whose own files must not choose the index or stand in for pip.
            outcome = await run_process(
                command, INSTALL_SECONDS, cwd=scratch, env={**_SYSTEM_CERTIFICATES, **os.environ}
            )
            if outcome.code:
                cause = outcome.stopped or outcome.text.strip()[-600:]
                raise RunError(
                    f"could not install pandas and matplotlib for the sandbox: {cause}",
                    hint="the first use needs access to a Python package index",
                )
        try:
            (scratch / "packages").rename(folder)
        except OSError:
            # Another run may have finished first.
            if not folder.is_dir():
                raise
    return folder


def _commands(scratch: Path) -> list[list[str]]:
    install = ["install", "--quiet", "--only-binary", ":all:", "--target", str(scratch / "packages"), *REQUIREMENTS]
    if uv := shutil.which("uv"):
        return [[uv, "pip", *install, "--python", sys.executable, "--compile-bytecode"]]
    # promptc's own environment need not have pip, but a new one does.
    venv = scratch / "venv"
    return [[sys.executable, "-I", "-m", "venv", str(venv)], [str(venv / "bin/python"), "-I", "-m", "pip", *install]]
