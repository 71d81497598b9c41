"""`git`, as templates see it."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar

from promptc.compiler.sandbox import awaiting
from promptc.compiler.state import CURRENT
from promptc.errors import InputError
from promptc.workspace import File
from promptc.workspace.selection import usable

if TYPE_CHECKING:
    from promptc.workspace.git import Git

_LOCK_FILE = r'(?:\.lock|\.lockfile|[-.]lock\.(?:json|yaml|hcl)|/npm-shrinkwrap\.json|/go\.sum|\.min\.(?:js|css))"?$'


class TemplateGit:
    TEMPLATE_FIELDS: ClassVar = frozenset({"diff", "files", "log", "branch", "default_branch", "repository"})

    @property
    def _git(self) -> "Git":
        from promptc.workspace.git import Git

        rendering = CURRENT.get()
        project = rendering.scope.project
        git = Git(project.workspace, rendering.notes.append)
        return project.git(git) if project.git else git

    @awaiting
    def diff(
        self, base: str | None = None, staged: bool = False, paths: Any = (), numbered: bool = False, locks: bool = True
    ) -> str:
        diff = self._git.diff(self._born(base), staged, paths, numbered)
        return diff if locks else "".join(map(_without_lock_lines, re.split(r"(?m)^(?=diff --git )", diff)))

    @awaiting
    def files(self, base: str | None = None, staged: bool = False, untracked: bool = False) -> list[File]:
        found = self._git.files(self._born(base), staged)
        if untracked:
            rendering = CURRENT.get()
            workspace = rendering.scope.project.workspace
            new = [str(entry["path"]) for entry in self._git.status() if entry["status"] == "untracked"]
            regular = [path for path in new if (at := workspace.root / path).is_file() and not at.is_symlink()]
            files = [File(path, workspace.root / path, workspace.redact) for path in regular]
            found += usable(files, "", lambda _: None, images_alone=False)
        return found

    @awaiting
    def log(self, base: str | None = None, count: int = 20, **filters: str) -> list[dict[str, str]]:
        return self._git.log(self._born(base), count, **filters)

    def _born(self, base: str | None) -> str | None:
        """Before the first commit, the current branch has a name but nothing to compare with."""
        return None if not base or (base == self._git.branch() and not self._git.log(count=1)) else base

    def branch(self) -> str | None:
        return _outside_a_repository_none(lambda: self._git.branch())

    def default_branch(self) -> str | None:
        return _outside_a_repository_none(lambda: self._git.default_branch())

    def repository(self) -> str | None:
        """`owner/name`."""
        url = _outside_a_repository_none(lambda: self._git.remote_url())
        return url and "/".join(url.rstrip("/").removesuffix(".git").replace(":", "/").split("/")[-2:])


def _outside_a_repository_none(ask: Callable[[], str | None]) -> str | None:
    try:
        return ask()
    except InputError:
        return None


def _without_lock_lines(patch: str) -> str:
    header, hunks, _ = patch.partition("\n@@ ")
    generated = hunks and re.search(_LOCK_FILE, header.partition("\n")[0])
    return f"{header}\n[a generated file: its lines are left out]\n" if generated else patch
