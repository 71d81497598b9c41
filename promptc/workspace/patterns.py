"""Globs: `*`, `?`, `[abc]`, `**`, `{a,b}` and a leading `!`, matched one path segment at a time."""

import fnmatch
import re
from collections.abc import Callable, Sequence
from functools import lru_cache

from promptc.errors import InputError

MAX_ALTERNATIVES = 1024

_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")
_WILDCARD = re.compile(r"[*?\[]|\{.*,.*\}")


def matches(relative: str, patterns: str | Sequence[str]) -> bool:
    """Whether a workspace-relative path matches one of the globs and none of the `!globs`."""
    wanted, unwanted = split_patterns(patterns)
    return any(compile_glob(pattern).matches(relative) for pattern in wanted) and not any(
        compile_glob(pattern).covers(relative) for pattern in unwanted
    )


def split_patterns(patterns: str | Sequence[str]) -> tuple[list[str], list[str]]:
    """The globs, and the `!globs` without their mark."""
    listed = [patterns] if isinstance(patterns, str) else list(patterns)
    if not all(isinstance(pattern, str) for pattern in listed):
        raise InputError(f"a glob must be text, not {patterns!r}")
    return [p for p in listed if not p.startswith("!")], [p[1:] for p in listed if p.startswith("!")]


def has_wildcard(text: str) -> bool:
    return bool(_WILDCARD.search(text))


def expand_braces(pattern: str) -> list[str]:
    done: list[str] = []
    pending = [pattern]
    for _ in range(2 * MAX_ALTERNATIVES):
        current = pending.pop()
        if group := _BRACES.search(current):
            before, after = current[: group.start()], current[group.end() :]
            pending.extend(before + choice + after for choice in reversed(group[1].split(",")))
        else:
            done.append(current)
        if not pending:
            return list(dict.fromkeys(done))
    raise InputError(f"the braces in '{pattern}' give more than {MAX_ALTERNATIVES} alternatives")


class Glob:
    """A glob as a small automaton, which also tells a walk which folders it can leave unentered."""

    def __init__(self, pattern: str) -> None:
        # The alternatives lie end to end; an empty segment ends each.
        self._segments: list[str] = []
        starts = []
        for alternative in expand_braces(pattern.replace("\\", "/")):
            starts.append(len(self._segments))
            for segment in alternative.split("/"):
                if segment.startswith("**") and segment != "**":
                    self._segments += ["**", segment[1:]]
                elif segment not in ("", "."):
                    self._segments.append(segment)
            if alternative.endswith("/"):
                self._segments.append("**")
            self._segments.append("")
        self._tests: list[Callable[[str], object]] = [re.compile(fnmatch.translate(s)).match for s in self._segments]
        self._start = self._past_stars(starts)
        self._states_in = lru_cache(maxsize=256)(self._follow)

    def matches(self, path: str) -> bool:
        folder, _, name = path.rpartition("/")
        return any(not self._segments[at + 1] and self._accepts(at, name) for at in self._states_in(folder))

    def may_match_within(self, folder: str) -> bool:
        return bool(self._states_in(folder))

    def covers(self, path: str) -> bool:
        """Whether the path matches, or lies in a folder that does."""
        while path and not self.matches(path):
            path = path.rpartition("/")[0]
        return bool(path)

    def _accepts(self, at: int, name: str) -> bool:
        # Equality lets `app/[id]/*.tsx` find a folder that is really called `[id]`.
        return bool(self._tests[at](name)) or self._segments[at] == name

    def _follow(self, folder: str) -> frozenset[int]:
        states = self._start
        for name in filter(None, folder.split("/")):
            states = self._past_stars(
                [at if self._segments[at] == "**" else at + 1 for at in states if self._accepts(at, name)]
            )
        return states

    def _past_stars(self, states: list[int]) -> frozenset[int]:
        reached = set(states)
        for at in states:
            while self._segments[at] == "**":
                at += 1
                reached.add(at)
        return frozenset(at for at in reached if self._segments[at])


compile_glob = lru_cache(maxsize=256)(Glob)
