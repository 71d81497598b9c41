"""A workspace to write specs into, and promptc's command line run inside the test's process."""

import io
import json
import shlex
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path

import pytest

import promptc
from promptc.cli.app import run_command
from tests.support.sample_files import write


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
        out, err = io.StringIO(), io.StringIO()
        with redirect_stdout(out), redirect_stderr(err):
            done = Done(run_command(arguments), out.getvalue(), err.getvalue())
        assert done.code == code, done
        return done
