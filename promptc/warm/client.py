"""Hands a command to the resident, and stands in for it until it ends."""

# ruff: noqa: PTH208
import _socket
import os
import sys

from promptc.warm import channel
from promptc.warm.identity import resident_name, terminal_session

TYPE_CHECKING = False
if TYPE_CHECKING:
    import signal
else:
    import _signal as signal

SERVED = ("compile", "run", "check", "test", "batch", "list", "new", "convert", "undo", "trust")

_PATIENCE_SECONDS = 3
_FROM_TERMINAL = 0x80
_RUN_FAILED = 3


def run_warm() -> int | None:
    """This process's command, run by the resident: its exit code, or None if none of it was run."""
    if None in (sys.stdin, sys.stdout, sys.stderr):
        return None
    inherited = _inherited()
    connection = _socket.socket(_socket.AF_UNIX)
    try:
        process, import_settings = greet(connection)
        if import_settings.isdisjoint(os.environ) and len(inherited) + 2 <= channel.MOST_DESCRIPTORS:
            return _hand_over(connection, process, inherited)
    except OSError:
        pass
    finally:
        connection.close()
    return None


def greet(connection: _socket.socket) -> tuple[int, frozenset[str]]:
    """The process that would run a command, and the variables that it has read already and found unset."""
    connection.settimeout(_PATIENCE_SECONDS)
    folder = channel.open_folder()
    try:
        connection.connect(channel.address(folder, resident_name()))
    finally:
        os.close(folder)
    channel.check_peer(connection)
    (kind, greeting), _ = channel.receive(connection)
    if kind != channel.READY:
        raise PermissionError("the warm process does not serve this one")
    connection.settimeout(None)
    process, import_settings = greeting
    return process, import_settings


def _inherited() -> list[int]:
    # The listing has its own descriptor in it, closed by now.
    return [int(name) for name in os.listdir("/proc/self/fd") if os.path.lexists(f"/proc/self/fd/{name}")]


def _hand_over(connection: _socket.socket, process: int, inherited: list[int]) -> int | None:
    ignored = [number for number in signal.valid_signals() if signal.getsignal(number) == signal.SIG_IGN]
    passed = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT, signal.SIGTSTP}
    passed |= {signal.SIGUSR1, signal.SIGUSR2}
    umask = os.umask(0o077)
    os.umask(umask)
    here = os.open(".", os.O_PATH)
    # Nothing is written to this pipe. When this process dies, the kernel closes it and kills the command.
    lifeline, held = os.pipe()
    blocked = signal.pthread_sigmask(signal.SIG_BLOCK, {*passed, signal.SIGIO})
    request = {
        "argv": sys.argv,
        "path": sys.path,
        "environment": dict(os.environ),
        "descriptors": inherited,
        "umask": umask,
        "ignored": ignored,
        "blocked": list(blocked),
        "group": os.getpgrp() if terminal_session() else 0,
    }
    try:
        channel.send(connection, request, [here, lifeline, *inherited])
        code = _wait(connection, process, {int(number) for number in passed}.difference(ignored, blocked))
    finally:
        for number in (connection.detach(), here, lifeline, held):
            os.close(number)
        signal.sigtimedwait({signal.SIGIO}, 0)
        signal.pthread_sigmask(signal.SIG_SETMASK, blocked)
    if code is not None and code < 0:
        _suffer(-code)
        return 128 - code
    return code


def _wait(connection: _socket.socket, process: int, passed: set[int]) -> int | None:
    """Only `sigwaitinfo` tells who sent a signal, so messages are made to announce themselves with one too."""
    import fcntl

    fcntl.fcntl(connection, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(connection, fcntl.F_SETFL, os.O_ASYNC)
    seen: dict[str, int] = {}
    while channel.ENDED not in seen:
        try:
            if _has_message(connection):
                (kind, value), _ = channel.receive(connection)
                seen[kind] = value
                while kind == channel.STARTED and (early := signal.sigtimedwait(passed, 0)):
                    _pass_on(early.si_signo, process, from_terminal=False)
            # Until the command has started, signals stay pending, for whichever process will run it.
            elif (sent := signal.sigtimedwait({signal.SIGIO, *(passed if seen else ())}, 1)) and sent[0] in passed:
                _pass_on(sent.si_signo, process, sent.si_code == _FROM_TERMINAL)
        except OSError:
            break
    if channel.STARTED not in seen:
        return None
    if channel.ENDED not in seen and channel.ENDING not in seen:
        print("the warm process was killed, and this command with it; it was not run again", file=sys.stderr)
    return seen.get(channel.ENDED, seen.get(channel.ENDING, _RUN_FAILED))


def _has_message(connection: _socket.socket) -> bool:
    try:
        connection.recv(1, _socket.MSG_PEEK | _socket.MSG_DONTWAIT)
    except BlockingIOError:
        return False
    return True


def _pass_on(number: int, process: int, from_terminal: bool) -> None:
    try:
        # The command is in this process group whenever there is a terminal, so it has those signals already.
        if not from_terminal:
            os.kill(process, number)
        if number == signal.SIGTSTP:
            _suffer(number)
            os.kill(process, signal.SIGCONT)
    except ProcessLookupError:
        pass


def _suffer(number: int) -> None:
    """Stops or dies by a signal, so that the shell sees what became of the command."""
    if number != signal.SIGKILL:
        signal.signal(number, signal.SIG_DFL)
    blocked = signal.pthread_sigmask(signal.SIG_UNBLOCK, {number})
    os.kill(os.getpid(), number)
    signal.pthread_sigmask(signal.SIG_SETMASK, blocked)
