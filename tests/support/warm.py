"""A copy of promptc with a warm process of its own, which ends with the `with` block."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import promptc
from promptc.shipped import SCHEMAS, SPECS

ANY_WAY = [sys.executable, "-P", "-m", "promptc"]
COLD_EXIT = 99
_WARM_ONLY = f"""
import sys
from promptc.warm.client import run_warm
code = run_warm()
sys.exit({COLD_EXIT} if code is None else code)
"""
WARM_ONLY = [sys.executable, "-P", "-c", _WARM_ONLY]
"""The client alone, so that a command which the warm process did not run cannot pass for one that it did."""


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return found


def state(process):
    """The kernel's letter for what a process is doing, or None once it has ended."""
    try:
        letter = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[0]
    except OSError:
        return None
    return None if letter in "ZX" else letter


class Warm:
    def __enter__(self):
        self.root = Path(tempfile.mkdtemp(prefix="promptc-test-"))
        self.code = self.root / "code"
        for source in (Path(promptc.__file__).parent, SPECS, SCHEMAS):
            shutil.copytree(source, self.code / source.name)
        self.sockets = self.root / f"promptc-{os.geteuid()}"
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.root, ignore_errors=True)

    def environ(self, **more):
        inherited = {name: value for name, value in os.environ.items() if name != "CI" and "PYTHON" not in name}
        own = {"PYTHONPATH": str(self.code), "XDG_RUNTIME_DIR": str(self.root), "PROMPTC_WARM": "1"}
        return inherited | own | more

    def open(self, *arguments, program=WARM_ONLY, env=None, **options):
        """Each command has a session with no terminal, whether or not the tests are run from one."""
        streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        environment = self.environ(**(env or {}))
        return subprocess.Popen([*program, *arguments], env=environment, start_new_session=True, **streams)

    def run(self, *arguments, input=b"", **options):
        with self.open(*arguments, **options) as process:
            try:
                out, err = process.communicate(input, timeout=120)
            finally:
                process.kill()
        return subprocess.CompletedProcess(arguments, process.returncode, out.decode(), err.decode())

    def residents(self):
        texts = (lock.read_text() for lock in self.sockets.glob("*.lock"))
        return [int(found[0]) for text in texts if (found := re.match(r"\d+", text)) and state(found[0])]

    def start(self):
        """The process id of a resident that is ready."""
        if self.run("list", "--help").returncode == COLD_EXIT:
            self.run("list", "--help", program=ANY_WAY)
            wait_for(lambda: self.run("list", "--help").returncode != COLD_EXIT)
        return self.residents()[0]

    def stop(self):
        residents = self.residents()
        said = self.run("stop", program=ANY_WAY).stdout
        wait_for(lambda: not any(map(state, residents)))
        return said
