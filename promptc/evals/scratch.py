"""The workspace and the git history that a test brings with it."""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from promptc.compiler.scope import Project
from promptc.errors import InputError
from promptc.evals.cases import Case
from promptc.evals.values import beside
from promptc.workspace import Workspace

_FIRST_COMMIT_TIME = 1_704_067_200
_SETTINGS = "[core]\n\tautocrlf = false\n\tfileMode = false\n"


def wants_scratch(case: Case) -> bool:
    return any(key in case.given for key in ("workspace", "commits", "staged"))


def fill_scratch(root: Path, case: Case, project: Project) -> Workspace:
    workspace, given = Workspace(root, project.workspace.redact), case.given

    def put(tree: Mapping[str, Any]) -> None:
        for name, content in tree.items():
            path = workspace.resolve(name)
            try:
                if content is None:
                    path.unlink()
                    continue
                path.parent.mkdir(parents=True, exist_ok=True)
                if isinstance(content, str):
                    path.write_bytes(content.encode(errors="replace"))
                else:
                    path.write_bytes(beside(content["file"], case.folder, project).read_bytes())
            except OSError as error:
                action = "delete" if content is None else "write" if isinstance(content, str) else "copy"
                subject = content["file"] if action == "copy" else name
                raise InputError(f"cannot {action} {subject}: {error.strerror}", case.position) from None

    if "commits" in given or "staged" in given:
        _git(root, 0, "init", "--template=", "--initial-branch=main")
        with (root / ".git/config").open("a", encoding="utf-8") as config:
            config.write(_SETTINGS)
        for number, commit in enumerate(given.get("commits", ())):
            if "branch" in commit:
                _git(root, number, "switch", f"--create={commit['branch']}")
            put(commit["files"])
            _git(root, number, "add", "--all")
            _git(root, number, "commit", "--allow-empty", f"--message={commit.get('message') or 'Change files'}")
        if "staged" in given:
            put(given["staged"])
            _git(root, 0, "add", "--all")
    put(given.get("workspace", {}))
    return workspace


def _git(root: Path, day: int, *arguments: str) -> None:
    """With a fixed author, a fixed time and none of the user's settings, a commit has one hash on every machine."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    environment |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    for role in ("AUTHOR", "COMMITTER"):
        when = f"{_FIRST_COMMIT_TIME + day * 86_400} +0000"
        environment |= {f"GIT_{role}_NAME": "promptc", f"GIT_{role}_EMAIL": "", f"GIT_{role}_DATE": when}
    command = ["git", "-c", f"core.excludesFile={os.devnull}", "-c", "maintenance.auto=false", *arguments]
    try:
        done = subprocess.run(command, cwd=root, env=environment, stdin=subprocess.DEVNULL, capture_output=True)
    except (OSError, ValueError) as error:
        raise InputError(f"this test has a history, and git could not be started: {error}") from None
    if done.returncode:
        raise InputError(f"git {arguments[0]}: {done.stderr.decode(errors='replace').strip()}")
