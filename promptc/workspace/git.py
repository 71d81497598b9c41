"""Read-only git, with protected files left out and credentials redacted."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import cache

from promptc.errors import InputError, suggest
from promptc.workspace import patches, secrets
from promptc.workspace.file import File
from promptc.workspace.git_process import GitProcess
from promptc.workspace.kinds import SEPARATED, suffix_of
from promptc.workspace.patterns import expand_braces, has_wildcard, split_patterns
from promptc.workspace.protected import is_protected
from promptc.workspace.root import Workspace
from promptc.workspace.selection import usable
from promptc.workspace.walk import Notify

_DIFF = (
    *("diff", "--no-ext-diff", "--no-textconv", "--no-color", "--find-renames", "--relative"),
    *("--src-prefix=a/", "--dst-prefix=b/", "--submodule=short", "--ignore-submodules=dirty"),
)
_LOG_FIELDS = {"sha": "%H", "author": "%an", "date": "%aI", "subject": "%s", "body": "%b"}
_STATES = {"A": "added", "C": "added", "D": "deleted", "R": "renamed", "U": "conflicted", "?": "untracked"}
_LINES_OF_A_KEY = 260


class Git:
    def __init__(self, workspace: Workspace, on_note: Notify | None = None) -> None:
        self._workspace = workspace
        self._git = GitProcess(workspace.root)
        self._on_note = on_note or (lambda _: None)

    def diff(
        self,
        base: str | None = None,
        staged: bool = False,
        paths: str | Sequence[str] = (),
        numbered: bool = False,
        on_note: Notify | None = None,
    ) -> str:
        """What changed since HEAD or the merge base with `base`, or within a range such as `v1..v2`."""
        on_note = on_note or self._on_note
        compared, limits = self._compared(base, staged), self._pathspecs(paths)
        # With paths, git sees only one end of a rename, so the whole change must be listed to find the other.
        hidden = {new for old, new in self._changes(compared) if is_protected(old)} if limits else set()

        @cache
        def keys_nearby() -> str:
            wide = self._git.output(*_DIFF, f"--unified={_LINES_OF_A_KEY}", *compared, "--", *limits)
            return "".join(wide[key.start : key.end] for key in secrets.private_keys(wide))

        shown = []
        for patch in patches.split_patches(self._git.output(*_DIFF, *compared, "--", *limits)):
            if any(is_protected(path) or path in hidden for path in patch.paths):
                on_note(f"{patch.paths[-1]}: protected, left out of the diff")
            else:
                clean = patch
                if self._workspace.redact:
                    clean = patches.redacted(patch, keys_nearby, self._table_start(patch.paths[-1]), on_note)
                shown.append(patches.render(clean, numbered))
        return "".join(shown)

    def _table_start(self, path: str) -> str | None:
        if suffix_of(path) not in SEPARATED:
            return None
        try:
            return self._workspace.read(path).table_start
        except InputError:
            return ""

    def files(self, base: str | None = None, staged: bool = False, on_note: Notify | None = None) -> list[File]:
        """The files of that diff that still exist, as they are on disk now."""
        on_note = on_note or self._on_note
        found = []
        for old, new in self._changes(self._compared(base, staged)):
            if not is_protected(old) and not is_protected(new) and (self._workspace.root / new).is_file():
                try:
                    found.append(File(new, self._workspace.resolve(new), self._workspace.redact))
                except InputError as error:
                    on_note(f"{error.faults[0].message}; skipped")
        return usable(found, "", on_note, images_alone=False)

    def log(
        self,
        base: str | None = None,
        count: int = 20,
        path: str | None = None,
        author: str | None = None,
        since: str | None = None,
    ) -> list[dict[str, str]]:
        """The newest commits that `base` lacks, each with `sha`, `author`, `date`, `subject` and `body`."""
        if isinstance(count, bool) or not isinstance(count, int) or count < 0:
            raise InputError(f"count must be a whole number of commits, not {count!r}")
        if not base and not self._find("HEAD"):
            return []
        start, end = self._ends(base) if base else (None, None)
        options = [f"--max-count={min(count, 2**31 - 1)}", "--format=" + "%x00".join(_LOG_FIELDS.values())]
        if author:
            options += ["--fixed-strings", "--regexp-ignore-case", f"--author={author}"]
        if since:
            # Git reads a bare date as that day at the present time of day.
            options.append(f"--since={since}" + (" 00:00" if re.fullmatch(r"\d{4}-\d\d-\d\d", str(since)) else ""))
        commits = [end or "HEAD", *([f"^{start}"] if start else [])]
        output = self._git.output("log", "-z", "--no-notes", *options, *commits, "--", *self._pathspecs(path or ()))
        values = [secrets.redact(v)[0] if self._workspace.redact else v for v in output.split("\0")]
        width = len(_LOG_FIELDS)
        starts = range(0, len(values) - 1, width)
        return [dict(zip(_LOG_FIELDS, map(str.strip, values[at : at + width]), strict=True)) for at in starts]

    def branches(self) -> list[str]:
        return self._git.output("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads").splitlines()

    def branch(self) -> str | None:
        """None when HEAD is detached."""
        return self._git.answer("branch", "--show-current") or None

    def default_branch(self) -> str | None:
        if remote := self._git.answer("symbolic-ref", "--quiet", "refs/remotes/origin/HEAD"):
            return remote.removeprefix("refs/remotes/origin/")
        usual = ("main", "master", self._git.answer("config", "init.defaultBranch") or "trunk")
        return next((name for name in usual if self._find(name)), None) or self.branch()

    def status(self) -> list[dict[str, str | bool]]:
        """Each changed or untracked file, with `path`, `status` and `staged`."""
        output = self._git.output("status", "--porcelain", "-z", "-uall", "--ignore-submodules=dirty", "--", ".")
        prefix = self._git.answer("rev-parse", "--show-prefix") or ""
        entries = iter(output.split("\0")[:-1])
        listed: list[dict[str, str | bool]] = []
        for entry in entries:
            code, path = entry[:2], entry[3:].removeprefix(prefix)
            old = next(entries) if "R" in code or "C" in code else path
            if not is_protected(path) and not is_protected(old):
                state = _STATES.get("U" if "U" in code or code in ("AA", "DD") else code.strip()[0], "modified")
                listed.append({"path": path, "status": state, "staged": code[0] not in " ?" and state != "conflicted"})
        return listed

    def last_tag(self) -> str | None:
        return self._git.answer("describe", "--tags", "--abbrev=0")

    def remote_url(self) -> str | None:
        """The address of `origin`, else of the first remote, without any user name or password."""
        remotes = self._git.output("remote").splitlines()
        name = "origin" if "origin" in remotes else next(iter(remotes), None)
        url = name and self._git.answer("remote", "get-url", "--", name)
        return re.sub(r"(?<=://)[^/]*@", "", url) if url else None

    def _compared(self, base: str | None, staged: bool) -> list[str]:
        """Arguments for `git diff`. They hold only hashes, so nothing a caller gave can be an option or a blob."""
        if not base:
            start = self._find("HEAD") or self._git.output("hash-object", "-t", "tree", "--stdin").strip()
        else:
            named, end = self._ends(base)
            start = self._git.answer("merge-base", named, end or "HEAD") or ""
            if not start:
                hint = "a shallow clone needs more history: git fetch --unshallow"
                raise InputError(f"'{base}' has no merge base with {'its end' if end else 'HEAD'}", hint=hint)
            if end:
                return [start, end]
        return ["--cached", start] if staged else [start]

    def _ends(self, base: str) -> tuple[str, str | None]:
        start, *end = re.split(r"\.{2,3}", str(base), maxsplit=1)
        return self._commit(start or "HEAD"), self._commit(end[0] or "HEAD") if end else None

    def _commit(self, name: str) -> str:
        if found := self._find(name):
            return found
        raise InputError(f"git has no branch, tag or commit '{name}'", hint=suggest(name, self.branches()))

    def _find(self, name: str) -> str | None:
        if name.startswith(("-", "^")) or "\0" in name:
            return None
        # A checkout in CI often has its base only as a remote branch.
        for candidate in (name,) if name == "HEAD" else (name, f"refs/remotes/origin/{name}"):
            found = self._git.answer("rev-parse", "--verify", "--quiet", "--end-of-options", candidate + "^{commit}")
            if found and re.fullmatch("[0-9a-f]+", found):
                return found
        return None

    def _changes(self, compared: list[str]) -> Iterator[tuple[str, str]]:
        """Old and new names. Unlike --name-status, --numstat leaves out a file that was only touched."""
        fields = iter(self._git.output(*_DIFF, "--numstat", "-z", *compared, "--").split("\0")[:-1])
        for field in fields:
            path = field.split("\t", 2)[2]
            yield (path, path) if path else (next(fields), next(fields))

    def _pathspecs(self, paths: str | Sequence[str]) -> list[str]:
        wanted, unwanted = split_patterns(paths)
        specs = []
        for path in wanted:
            self._workspace.resolve(path)
        for magic, path in [("", path) for path in wanted] + [("exclude,", path) for path in unwanted]:
            if has_wildcard(path) and not os.path.lexists(self._workspace.root / path):
                specs += [f":({magic}glob){alternative}" for alternative in expand_braces(path)]
            else:
                specs.append(f":({magic}literal){path}")
        return specs
