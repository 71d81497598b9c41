"""The `run` action: a command with no shell."""

import asyncio
import os
import re
import shutil
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from promptc.errors import RunError

MAX_OUTPUT_BYTES = 64 * 2**20
_SHOWN_ERROR_CHARACTERS = 2000


async def run_command(argv: Sequence[str], folder: Path) -> str:
    """Its standard output. Any exit code but 0 is a failure."""
    _refuse_shell_text(argv)
    pipe = asyncio.subprocess.PIPE
    try:
        process = await asyncio.create_subprocess_exec(
            *argv, cwd=folder, stdin=asyncio.subprocess.DEVNULL, stdout=pipe, stderr=pipe, start_new_session=True
        )
    except (OSError, ValueError) as error:
        raise RunError(f"cannot run '{argv[0]}': {getattr(error, 'strerror', error)}") from None
    try:
        output, errors = await asyncio.gather(_read(process.stdout, argv[0]), _read(process.stderr, argv[0]))
        code = await process.wait()
    except BaseException:
        with suppress(ProcessLookupError):
            if sys.platform == "win32":
                process.kill()
            else:
                os.killpg(process.pid, signal.SIGKILL)
        process._transport.close()  # type: ignore[attr-defined]
        await process.wait()
        raise
    if code:
        said = (errors.strip() or output.strip())[-_SHOWN_ERROR_CHARACTERS:]
        raise RunError(f"'{argv[0]}' failed with exit code {code}" + (f":\n{said}" if said else ""))
    return output


async def _read(stream: asyncio.StreamReader | None, name: str) -> str:
    data = bytearray()
    while stream and (chunk := await stream.read(2**16)):
        data += chunk
        if len(data) > MAX_OUTPUT_BYTES:
            raise RunError(f"'{name}' wrote more than the limit of {MAX_OUTPUT_BYTES // 2**20} MiB")
    return data.decode(errors="replace").replace("\r\n", "\n")


def _refuse_shell_text(argv: Sequence[str]) -> None:
    """Windows runs a batch file through its shell, whatever the caller asks."""
    batch = sys.platform == "win32" and (shutil.which(argv[0]) or "").lower().endswith((".bat", ".cmd"))
    if batch and re.search(r'[&|<>^%"!\n]', "".join(argv[1:])):
        raise RunError(f"'{argv[0]}' is a batch file, and would read part of an argument as a command")
