"""A fork of the resident takes a client's place, runs its one command, and ends."""

import fcntl
import io
import os
import select
import signal
import socket
import sys
import tempfile
import time
from contextlib import suppress
from typing import Any, NoReturn

from promptc.warm import channel
from promptc.warm.ending import wind_up


def serve_one(connection: socket.socket, import_settings: frozenset[str]) -> NoReturn:
    from promptc.cli.app import run_command

    try:
        channel.check_peer(connection)
        channel.send(connection, (channel.READY, (os.getpid(), import_settings)))
        request, received = channel.receive(connection)
        connection, lifeline = _take_descriptors(request["descriptors"], received, connection)
        _take_settings(request)
        _take_signals(request, lifeline)
        channel.send(connection, (channel.STARTED, 0))
    except (OSError, ValueError):
        os._exit(0)
    try:
        signal.pthread_sigmask(signal.SIG_SETMASK, request["blocked"])
        code = run_command(sys.argv[1:])
    except KeyboardInterrupt:
        code = 128 + signal.SIGINT
    if not wind_up():
        channel.send(connection, (channel.ENDING, code))
        # Left open, so that the client waits for this process to end even if the resident has gone.
        connection.detach()
        sys.exit(code)
    # Giving back this much memory takes a while, and neither the client nor a reader of its pipes need wait for it.
    fcntl.fcntl(lifeline, fcntl.F_SETFL, 0)
    for number in request["descriptors"]:
        with suppress(OSError):
            os.close(number)
    with suppress(OSError):
        channel.send(connection, (channel.ENDED, code))
    os._exit(code)


def _take_descriptors(numbers: list[int], received: list[int], connection: socket.socket) -> tuple[socket.socket, int]:
    """Gives each of the client's descriptors the number that it has there, which `/dev/fd/63` relies on."""
    moved = []
    for number in (connection.detach(), *received):
        moved.append(fcntl.fcntl(number, fcntl.F_DUPFD_CLOEXEC, max(numbers) + 1))
        os.close(number)
    kept, here, lifeline, *inherited = moved
    for number, source in zip(numbers, inherited, strict=True):
        if number > 2 and os.path.lexists(f"/proc/self/fd/{number}"):
            raise OSError(f"a library holds descriptor {number}")
        os.dup2(source, number)
        os.close(source)
    os.fchdir(here)
    os.close(here)
    sys.stdin = sys.__stdin__ = _reopened(sys.stdin)  # type: ignore[misc]
    sys.stdout = sys.__stdout__ = _reopened(sys.stdout)  # type: ignore[misc]
    sys.stderr = sys.__stderr__ = _reopened(sys.stderr)  # type: ignore[misc]
    return socket.socket(fileno=kept), lifeline


def _reopened(stream: Any) -> io.TextIOWrapper:
    """The stream as Python would have opened it for what is behind its descriptor now."""
    number, unbuffered = stream.fileno(), stream.write_through
    binary: Any = open(number, "wb" if number else "rb", 0 if number and unbuffered else -1, closefd=False)  # noqa: SIM115
    getattr(binary, "raw", binary).name = stream.name
    by_line = not unbuffered and (number == 2 or binary.isatty())
    text = io.TextIOWrapper(binary, stream.encoding, stream.errors, "\n", by_line, unbuffered)
    text.mode = stream.mode  # type: ignore[misc]
    return text


def _take_settings(request: dict[str, Any]) -> None:
    os.environ.clear()
    os.environ.update(request["environment"])
    os.umask(request["umask"])
    sys.argv, sys.path[:] = request["argv"], request["path"]
    time.tzset()
    tempfile.tempdir = None


def _take_signals(request: dict[str, Any], lifeline: int) -> None:
    # Held back until the client knows that the command has started.
    signal.pthread_sigmask(signal.SIG_SETMASK, signal.valid_signals())
    for number in signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP}:
        usual = signal.default_int_handler if number == signal.SIGINT else signal.SIG_DFL
        signal.signal(number, signal.SIG_IGN if number in request["ignored"] else usual)
    # On a terminal this joins the client's job, so Ctrl-C, Ctrl-Z, `fg` and /dev/tty are the kernel's business.
    os.setpgid(0, request["group"])
    fcntl.fcntl(lifeline, fcntl.F_SETOWN, os.getpid() if request["group"] else -os.getpid())
    fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
    fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
    if select.select([lifeline], [], [], 0)[0]:
        raise ConnectionResetError("the client has gone")
