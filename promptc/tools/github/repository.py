"""Which repository on GitHub a workspace stands for."""

import re

from promptc.errors import InputError, PromptcError
from promptc.settings import Settings
from promptc.workspace import Workspace
from promptc.workspace.git import Git

_NAME = r"[\w-]+/(?!\.\.?$)[\w.-]+?"
_REMOTE = re.compile(rf"(?:[\w+]+://)?(?:[^/]*@)?(?P<host>[^/:]+)(?::\d+)?[:/]/?(?P<name>{_NAME})", re.ASCII)
# People with two accounts give github.com an SSH alias such as github.com-work.
_GITHUB_HOST = re.compile(r"(ssh\.|www\.)?github(\.com)?(-[\w-]+)?", re.IGNORECASE)


def parse_remote(url: str) -> tuple[str, str] | None:
    """The host and the `owner/name` of a git remote."""
    found = _REMOTE.fullmatch(url.strip().rstrip("/").removesuffix(".git"))
    return (found["host"], found["name"]) if found else None


def remote_of(workspace: Workspace) -> tuple[str, str] | None:
    try:
        return parse_remote(Git(workspace).remote_url() or "")
    except PromptcError:
        return None


def find_repository(workspace: Workspace, settings: Settings) -> str:
    if named := settings.find("GITHUB_REPOSITORY"):
        if not re.fullmatch(_NAME, named.text, re.ASCII):
            raise InputError(f"GITHUB_REPOSITORY must be owner/name, not '{named.text}'")
        return named.text
    if (remote := remote_of(workspace)) is None:
        raise InputError("this workspace has no GitHub remote", hint="set GITHUB_REPOSITORY=owner/name")
    host, name = remote
    # A repository of the same name on github.com would be somebody else's.
    if not _GITHUB_HOST.fullmatch(host) and not settings.find("GITHUB_API_URL"):
        raise InputError(
            f"the remote is on {host}, not on github.com",
            hint="for GitHub Enterprise set GITHUB_API_URL; otherwise set GITHUB_REPOSITORY=owner/name",
        )
    return name
