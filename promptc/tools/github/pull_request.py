"""Which pull request a run belongs to."""

import json
import re
from pathlib import Path

from promptc.errors import InputError
from promptc.settings import Settings
from promptc.tools.github.client import GitHub, Json
from promptc.tools.github.repository import remote_of
from promptc.workspace import Workspace
from promptc.workspace.git import Git


async def current_pull(github: GitHub, workspace: Workspace) -> Json:
    """The one that set off this workflow run, else the open one from the current branch."""
    if github.credential.key is None:
        raise InputError(
            "publishing to a pull request needs GITHUB_TOKEN",
            hint="in a workflow, give the step `env: {GITHUB_TOKEN: ${{ github.token }}}`",
        )
    number = _from_workflow(github.settings) or await _from_branch(github, workspace)
    pull: Json = await github.get(f"pulls/{number}")
    return pull


def _from_workflow(settings: Settings) -> int | None:
    # Only the runner says these; a workspace's .env must not point at a file.
    if path := settings.environ.get("GITHUB_EVENT_PATH"):
        try:
            event = json.loads(Path(path).read_bytes())
        except (OSError, ValueError) as error:
            raise InputError(f"cannot read the event in GITHUB_EVENT_PATH: {error}") from None
        match event:
            case {"pull_request": {"number": int(number)}} | {"issue": {"number": int(number), "pull_request": dict()}}:
                return number
    ref = re.match(r"refs/pull/([0-9]+)/", settings.environ.get("GITHUB_REF", ""))
    return int(ref[1]) if ref else None


async def _from_branch(github: GitHub, workspace: Workspace) -> int:
    branch = Git(workspace).branch()
    if not branch or branch == "HEAD":
        raise InputError("no pull request was found: no branch is checked out")
    remote = remote_of(workspace)
    owner = (remote[1] if remote else github.repository).partition("/")[0]
    pulls = await github.collect("pulls", state="open", head=f"{owner}:{branch}")
    if not pulls:
        raise InputError(f"{github.repository} has no open pull request from the branch '{branch}'")
    if len(pulls) > 1:
        numbers = ", ".join(str(pull["number"]) for pull in pulls)
        raise InputError(
            f"the branch '{branch}' has several open pull requests: {numbers}",
            hint="choose one with GITHUB_REF=refs/pull/NUMBER/head",
        )
    return int(pulls[0]["number"])
