"""Runs git so that it only reads, and starts no program that a repository's configuration names."""

import os
import shutil
import subprocess
import tempfile
from functools import cached_property
from pathlib import Path

from promptc.errors import InputError
from promptc.workspace import secrets
from promptc.workspace.text import MAX_BYTES

_SETTINGS = {
    "core.fsmonitor": "false",
    "core.hooksPath": os.devnull,
    "core.quotePath": "false",
    "color.ui": "false",
    "diff.autoRefreshIndex": "false",
    "diff.suppressBlankEmpty": "false",
    "i18n.logOutputEncoding": "UTF-8",
    "log.showSignature": "false",
    # Read back, to learn whether this git takes settings from the environment at all.
    "promptc.guarded": "",
}
_ENVIRONMENT = {
    # A partial clone would otherwise fetch what it lacks, through a transport that it configures itself.
    "GIT_ALLOW_PROTOCOL": "none",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_LITERAL_PATHSPECS": "0",
    "LC_ALL": "C",
}
_FATAL = 128


class GitProcess:
    def __init__(self, root: Path) -> None:
        self._root = root

    def output(self, *arguments: str) -> str:
        code, output, errors = self._run(arguments, self._settings)
        if code:
            raise self._failure(errors)
        return output

    def answer(self, *arguments: str) -> str | None:
        """The one-line answer to a question, or None when git has none."""
        code, output, _ = self._run(arguments, self._settings)
        return None if code else output.strip()

    @cached_property
    def _settings(self) -> dict[str, str]:
        code, _, errors = self._run(("rev-parse", "--git-dir"), _SETTINGS)
        if code == _FATAL:
            raise self._failure(errors)
        # No switch turns filters off, so each one that is configured is emptied by name.
        names = self._run(
            ("config", "--null", "--name-only", "--get-regexp", r"^(filter\.|promptc\.guarded$)"), _SETTINGS
        )[1]
        if "promptc.guarded" not in names:
            raise InputError(
                "git 2.31 or later is needed", hint="an older git ignores the settings that keep it read-only"
            )
        return _SETTINGS | {name: "false" if name.endswith(".required") else "" for name in names.split("\0") if name}

    def _run(self, arguments: tuple[str, ...], settings: dict[str, str]) -> tuple[int, str, str]:
        program = shutil.which("git")
        if program is None or not Path(program).is_absolute():
            raise InputError("git is not installed, or not on the PATH")
        environment = os.environ | _ENVIRONMENT
        first = int(environment.get("GIT_CONFIG_COUNT") or 0)
        for index, (key, value) in enumerate(settings.items(), first):
            environment |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
        environment["GIT_CONFIG_COUNT"] = str(first + len(settings))
        if (self._root / ".git").exists():
            environment["GIT_WORK_TREE"] = str(self._root)
        with tempfile.TemporaryFile() as errors:
            try:
                process = subprocess.Popen(
                    [program, "--no-pager", *arguments],
                    cwd=self._root,
                    env=environment,
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.PIPE,
                    stderr=errors,
                )
            except (OSError, ValueError) as error:
                raise InputError(f"git could not be started: {error}") from None
            with process:
                assert process.stdout
                output = process.stdout.read(MAX_BYTES + 1)
                if len(output) > MAX_BYTES:
                    process.kill()
                    raise InputError(
                        f"git's output is over the limit of {MAX_BYTES // 2**20} MB", hint="name some paths"
                    )
            errors.seek(0)
            return process.returncode, output.decode(errors="replace"), errors.read(2000).decode(errors="replace")

    def _failure(self, errors: str) -> InputError:
        if "not a git repository" in errors:
            return InputError(f"{self._root} is not a git repository")
        return InputError(f"git: {secrets.redact(errors.strip().removeprefix('fatal: '))[0]}")
