"""Read-only git for a model."""

from collections.abc import Sequence
from contextlib import suppress

from promptc.errors import InputError
from promptc.plan import SeenFile
from promptc.tools.context import ToolContext
from promptc.workspace.git import Git
from promptc.workspace.patches import split_patches


def branch_list(context: ToolContext) -> list[str]:
    return _git(context).branches()


def branch_current(context: ToolContext) -> str:
    return _git(context).branch() or "No branch is checked out: HEAD is detached."


def branch_default(context: ToolContext) -> str:
    return _git(context).default_branch() or "There is no default branch."


def last_tag(context: ToolContext) -> str:
    return _git(context).last_tag() or "No tag leads to the current commit."


def status(context: ToolContext) -> list[dict[str, str | bool]]:
    return _git(context).status()


def list_commits(
    context: ToolContext,
    base: str | None = None,
    head: str | None = None,
    count: int = 20,
    path: str | None = None,
    author: str | None = None,
    since: str | None = None,
) -> list[dict[str, str]]:
    return _git(context).log(_range(base, head), int(count), path, author, since)


def diff(
    context: ToolContext,
    base: str | None = None,
    head: str | None = None,
    staged: bool = False,
    paths: Sequence[str] = (),
) -> str:
    text = _git(context).diff(_range(base, head), staged, paths)
    for path in {path for patch in split_patches(text) for path in patch.paths}:
        # A path that was deleted or renamed has no file to protect.
        with suppress(InputError):
            file = context.workspace.read(path)
            context.saw(SeenFile(file.path, file.sha256, whole=False))
    return text or "No differences."


def _range(base: str | None, head: str | None) -> str | None:
    if head and (not base or ".." in base):
        raise InputError("head needs a base that is one branch, tag or commit, such as the parent of head")
    return f"{base}..{head}" if head else base


def _git(context: ToolContext) -> Git:
    return Git(context.workspace, context.note)
