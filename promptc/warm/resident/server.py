"""The resident's loop. It passes each connection on unread, so nothing of a caller's ever enters its memory."""

import os
import select
import signal
import socket
import time
from contextlib import suppress

from promptc.warm import channel
from promptc.warm.identity import resident_name
from promptc.warm.resident.freshness import Installation
from promptc.warm.resident.rehearsal import rehearse

IDLE_SECONDS = 600
_LOOK_SECONDS = 2


class Resident:
    def __init__(self, name: str, folder: int, lock: int) -> None:
        self._name, self._folder, self._lock = name, folder, lock
        self._listener = socket.socket(socket.AF_UNIX)
        self._signals, self._signal_writer = socket.socketpair()
        self._commands: dict[int, socket.socket] = {}
        self._spare: tuple[int, socket.socket] | None = None
        """A process that was forked ahead of time, and the way to hand it a connection."""

    def wanted(self) -> bool:
        """Not once its files are deleted, nor once its terminal is closed, which changes its name."""
        return os.fstat(self._lock).st_nlink > 0 and resident_name() == self._name

    def serve(self, installation: Installation) -> socket.socket:
        """Returns only in a fork, with the connection that it is to serve."""
        self._listen()
        last_use = time.monotonic()
        while time.monotonic() - last_use < IDLE_SECONDS:
            if not self._spare and (handed := self._fork_spare()):
                return self._await_connection(handed)
            ready = select.select([self._listener, self._signals], [], [], _LOOK_SECONDS)[0]
            if self._commands:
                last_use = time.monotonic()
            if self._signals in ready:
                if set(self._signals.recv(4096)) - {signal.SIGCHLD}:
                    break
                self._reap(os.WNOHANG)
            elif not ready:
                if not self.wanted():
                    break
            elif not self._accept(installation):
                break
        self._leave()
        self._reap(0)
        os._exit(0)

    def _listen(self) -> None:
        self._signal_writer.setblocking(False)
        signal.set_wakeup_fd(self._signal_writer.fileno())
        for number in (signal.SIGCHLD, signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
            signal.signal(number, lambda *_: None)
        self._remove("socket")
        self._listener.bind(channel.address(self._folder, self._name))
        self._listener.listen(socket.SOMAXCONN)

    def _accept(self, installation: Installation) -> bool:
        """False if this resident is of no more use."""
        connection = self._listener.accept()[0]
        try:
            usable = not installation.changed()
            if usable and self._spare:
                channel.send(self._spare[1], None, [connection.fileno()])
                self._spare[1].close()
                self._commands[self._spare[0]], self._spare = connection, None
                return True
        except OSError:
            pass
        connection.close()
        return False

    def _fork_spare(self) -> socket.socket | None:
        ours, theirs = socket.socketpair()
        if process := os.fork():
            theirs.close()
            self._spare = process, ours
            return None
        signal.set_wakeup_fd(-1)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        for each in (ours, self._listener, self._signals, self._signal_writer, *self._commands.values()):
            each.close()
        os.close(self._lock)
        return theirs

    def _await_connection(self, handed: socket.socket) -> socket.socket:
        try:
            # A fork pays for each page of memory that it first writes to. It can do most of that while it waits.
            rehearse(self._folder, until=lambda: bool(select.select([handed], [], [], 0)[0]))
            os.close(self._folder)
            with handed:
                return socket.socket(fileno=channel.receive(handed)[1][0])
        except OSError:
            os._exit(0)

    def _reap(self, options: int) -> None:
        """Tells clients how their commands ended. Only a parent can learn that of one that was killed."""
        with suppress(ChildProcessError):
            while (ended := os.waitpid(-1, options))[0]:
                process, code = ended[0], os.waitstatus_to_exitcode(ended[1])
                if connection := self._commands.pop(process, None):
                    if code < 0:
                        # The signal may have been meant for the client's whole group.
                        with suppress(OSError):
                            os.killpg(process, -code)
                    with connection, suppress(OSError):
                        channel.send(connection, (channel.ENDED, code))

    def _leave(self) -> None:
        if os.fstat(self._lock).st_nlink:
            self._remove("socket")
            self._remove("lock")
        self._listener.close()
        os.close(self._lock)
        if self._spare:
            self._spare[1].close()

    def _remove(self, suffix: str) -> None:
        with suppress(FileNotFoundError):
            os.unlink(f"{self._name}.{suffix}", dir_fd=self._folder)
