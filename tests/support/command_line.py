"""A workspace to write specs into, and promptc's command line run inside the test's process.

With `PROMPTC_WARM=1 pytest`, each command is a process of its own, which a warm process must serve.
"""

import atexit
import io
import json
import os
import shlex
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest

import promptc
from promptc.cli.app import run_command
from promptc.warm.client import SERVED
from tests.support.sample_files import write
from tests.support.warm import Warm

_THROUGH_WARM = os.environ.get("PROMPTC_WARM") == "1"


@dataclass
class Folder:
    root: Path

    def write(self, files):
        write(self.root, files)

    def read(self, name):
        return (self.root / name).read_bytes().decode()

    def load(self, text, name="s.genai.yaml"):
        self.write({name: text})
        return promptc.load(name)

    def compile(self, text, files=(), **variables):
        return self.load(text).compile(extra_vars=variables, files=files)

    def run(self, text, files=(), **variables):
        return promptc.run(self.compile(text, files, **variables))

    def refusal(self, text, files=(), **variables):
        """The message with which loading or compiling a spec fails."""
        with pytest.raises(promptc.InputError) as caught:
            self.compile(text, files, **variables)
        return str(caught.value)


@dataclass
class Done:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


class CommandLine:
    def __call__(self, command, *more, code=0):
        """Runs `promptc COMMAND`, and fails the test unless it exits with `code`."""
        arguments = [*shlex.split(command), *map(str, more)]
        if _THROUGH_WARM and arguments and arguments[0] in SERVED:
            ended = _warm().run(*arguments)
            done = Done(ended.returncode, ended.stdout, ended.stderr)
        else:
            out, err = io.StringIO(), io.StringIO()
            with redirect_stdout(out), redirect_stderr(err):
                done = Done(run_command(arguments), out.getvalue(), err.getvalue())
        assert done.code == code, done
        return done


@cache
def _warm():
    warm = Warm().__enter__()
    atexit.register(warm.__exit__)
    warm.start()
    return warm
