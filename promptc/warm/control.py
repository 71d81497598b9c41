"""Starts, finds and stops residents.

Each holds a lock on a file beside its socket, which names its process. One that failed leaves the reason there.
"""

import os
import signal
import socket
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress

from promptc.warm import channel
from promptc.warm.client import greet
from promptc.warm.identity import resident_name, start_variables, terminal_session, why_off

FAILED = "failed: "
_RETRY_SECONDS = 60
_STOP_SECONDS = 5


def start() -> None:
    """Starts a resident for commands like this one, unless there is one. Does not wait for it."""
    with suppress(OSError), ExitStack() as opened:
        session = terminal_session()
        if session == os.getpid():
            # This terminal ends with this command.
            return
        with suppress(FileExistsError):
            os.mkdir(channel.folder_path(), 0o700)  # noqa: PTH102
        opened.callback(os.close, folder := channel.open_folder())
        name = resident_name()
        opened.callback(os.close, lock := os.open(f"{name}.lock", os.O_RDWR | os.O_CREAT, 0o600, dir_fd=folder))
        if not _take(lock) or _recent_failure(lock):
            return
        import subprocess

        resident = subprocess.Popen(
            [sys.executable, "-P", "-m", "promptc.warm.resident", name, str(folder), str(lock)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            pass_fds=(folder, lock),
            cwd="/",
            env=start_variables(),
            umask=0o077,
            # Only from inside a terminal's session can a command join the job that asked for it.
            start_new_session=not session,
            process_group=0 if session else None,
        )
        note(lock, f"{resident.pid} {_process_space()}")
        # It is meant to outlive this process, which would otherwise warn of that.
        resident.returncode = 0


def note(lock: int, text: str) -> None:
    os.ftruncate(lock, 0)
    os.pwrite(lock, text.encode(errors="replace"), 0)


def stop() -> list[int]:
    """Stops the user's residents and returns their process ids. Commands under way run to their end."""
    stopped = []
    for _, lock in _locks():
        if process := _holder(lock):
            stopped.append(process)
            with suppress(ProcessLookupError):
                os.kill(process, signal.SIGTERM)
                os.kill(process, signal.SIGCONT)
                deadline = time.monotonic() + _STOP_SECONDS
                while not _take(lock):
                    if time.monotonic() > deadline:
                        os.kill(process, signal.SIGKILL)
                        break
                    time.sleep(0.01)
    return stopped


def describe() -> str:
    """Whether a command given here would be served, and if not, why."""
    running, failure = {}, ""
    name = resident_name() if os.path.exists("/proc/self/ns") else ""  # noqa: PTH110
    for each, lock in _locks():
        if process := _holder(lock):
            running[each] = process
        elif each == name:
            failure = _recent_failure(lock)
    state = f"off ({reason})" if (reason := why_off()) else failure or _state(running.pop(name, None))
    others = ", ".join(map(str, running.values()))
    return f"{state}; running for other terminals or settings: process {others}" if others else state


def _state(process: int | None) -> str:
    try:
        with socket.socket(socket.AF_UNIX) as connection:
            blocking = sorted(greet(connection)[1].intersection(os.environ))
    except (PermissionError, NotADirectoryError) as error:
        return f"off ({error})"
    except OSError:
        return f"not ready (process {process})" if process else "not running; the next command starts it"
    if blocking:
        return f"not used while {', '.join(blocking)} is set (process {process})"
    return f"ready (process {process}); `promptc stop` stops it"


def _locks() -> Iterator[tuple[str, int]]:
    if sys.platform != "linux":
        return
    with suppress(OSError), ExitStack() as opened:
        opened.callback(os.close, folder := channel.open_folder())
        for file in sorted(os.listdir(folder)):  # noqa: PTH208
            if file.endswith(".lock"):
                with suppress(FileNotFoundError):
                    opened.callback(os.close, lock := os.open(file, os.O_RDONLY, dir_fd=folder))
                    yield file.removesuffix(".lock"), lock


def _take(lock: int) -> bool:
    import fcntl

    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _text(lock: int) -> str:
    return os.pread(lock, 1000, 0).decode(errors="replace")


def _holder(lock: int) -> int | None:
    """A number from another container would name some other process here."""
    process, _, space = _text(lock).partition(" ")
    return int(process) if not _take(lock) and space == _process_space() else None


def _process_space() -> str:
    return os.readlink("/proc/self/ns/pid")  # noqa: PTH115


def _recent_failure(lock: int) -> str:
    text = _text(lock)
    return text if text.startswith(FAILED) and time.time() - os.fstat(lock).st_mtime < _RETRY_SECONDS else ""
