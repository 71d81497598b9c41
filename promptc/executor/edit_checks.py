"""Runs the `check` commands of writes that have just been applied."""

import os
import shlex
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

from promptc.errors import Fault
from promptc.workspace import Workspace
from promptc.workspace.secrets import redact

CHECK_SECONDS = 300
_SHOWN_BYTES = 4000


def failed_checks(
    checks: Mapping[str, Sequence[tuple[str, ...]]], workspace: Workspace, on_note: Callable[[str], None]
) -> dict[str, Fault]:
    """The fault for each file that has a failing check. A command that several files share runs once."""
    files_of: dict[tuple[str, ...], list[str]] = {}
    for path, commands in checks.items():
        for command in commands:
            files_of.setdefault(command, []).append(path)
    failures: dict[str, Fault] = {}
    for command, paths in files_of.items():
        on_note(f"checking: {shlex.join(command)}")
        if why := _failure(command, workspace):
            fault = Fault(f"{', '.join(paths)}: rolled back, as the check `{shlex.join(command)}` {why}")
            failures |= dict.fromkeys(paths, fault)
    return failures


def _failure(command: tuple[str, ...], workspace: Workspace) -> str | None:
    # A file, unlike a pipe, neither fills memory nor waits for a child that the command left running.
    with tempfile.TemporaryFile() as output:
        try:
            process = subprocess.Popen(
                command,
                cwd=workspace.root,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        except (OSError, ValueError) as error:
            return f"could not start: {error}"
        try:
            if not (code := process.wait(CHECK_SECONDS)):
                return None
            why = f"failed with exit code {code}"
        except subprocess.TimeoutExpired:
            why = f"was not done after {CHECK_SECONDS} s"
        finally:
            _stop(process)
        output.seek(max(0, output.seek(0, os.SEEK_END) - _SHOWN_BYTES))
        return f"{why}\n{redact(output.read().decode(errors='replace'))[0]}".rstrip()


def _stop(process: "subprocess.Popen[bytes]") -> None:
    if process.poll() is None:
        if sys.platform != "win32":
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
        process.kill()
        process.wait()
