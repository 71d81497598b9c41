"""promptc on a real pseudo-terminal."""

import os
import re
import select
import subprocess
import sys
import time
from contextlib import suppress

import pytest

_ESCAPES = re.compile(r"\x1b\[[0-9;?]*[ -/]*[@-~]")
_PATIENCE = 60


class Terminal:
    """`raw` is all that it has printed."""

    def __init__(self, *arguments, state):
        pty, termios = pytest.importorskip("pty"), pytest.importorskip("termios")
        self.fd, child = pty.openpty()
        termios.tcsetwinsize(child, (24, 100))
        # The child takes the terminal as its own, so that Ctrl-C becomes a signal.
        start = "import os; os.login_tty(os.dup(0)); from promptc.__main__ import main; main()"
        environ = os.environ | {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1", "XDG_STATE_HOME": str(state)}
        environ.pop("NO_COLOR", None)
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), child)
        self.process = subprocess.Popen([sys.executable, "-c", start, *arguments], env=environ, **streams)
        os.close(child)
        self._bytes = b""
        self._seen = 0

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self.fd)

    @property
    def raw(self):
        return self._bytes.decode(errors="ignore")

    @property
    def text(self):
        return _ESCAPES.sub("", self.raw)

    def type(self, keys):
        os.write(self.fd, keys.encode())

    def expect(self, text):
        """Waits for the text, after what was last expected. Gives what came before it."""
        deadline = time.monotonic() + _PATIENCE
        while (at := self.text.find(text, self._seen)) < 0:
            assert time.monotonic() < deadline and self._read(), f"no {text!r} in:\n{self.text[self._seen :]}"
        before, self._seen = self.text[self._seen : at], at + len(text)
        return before

    def say(self, line, prompt=">"):
        self.expect(prompt)
        self.type(line + "\r")
        self.expect("\n")

    def leave(self):
        self.expect(">")
        self.type("\x04")
        deadline = time.monotonic() + _PATIENCE
        while self._read() and time.monotonic() < deadline:
            pass
        return self.process.wait(_PATIENCE)

    def _read(self):
        """False once the program has ended."""
        if not select.select([self.fd], [], [], 0.1)[0]:
            return True
        with suppress(OSError):
            self._bytes += (chunk := os.read(self.fd, 65536))
            return bool(chunk)
        return False
