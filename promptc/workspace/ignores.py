"""The rules of one `.gitignore` file, applied to one entry at a time as git applies them."""

import re
from functools import lru_cache

# A pathspec rule also matches everything under what it names, which git's rules do not: git stops at the folder, and
# a later `!` line can take that folder back. Ending both rule and path with a mark holds a rule to the entry itself.
_END = "\x01"


class IgnoreFile:
    def __init__(self, text: str) -> None:
        self._rules = [rule for line in reversed(text.split("\n")) if (rule := _rule(line))]
        # Most paths match no line at all, which one joint expression tells far faster than a loop over the lines.
        sources = [re.sub(r"\(\?P<\w+>", "(?:", pattern.pattern) for pattern, _, _ in self._rules]
        self._mentions = re.compile("|".join(sources) or "(?!)").search

    def verdict(self, path: str, is_folder: bool) -> bool | None:
        """True when ignored, False when taken back by a `!` line, None when no line applies."""
        if self._mentions(path + _END):
            for pattern, ignores, folders_only in self._rules:
                if (is_folder or not folders_only) and pattern.search(path + _END):
                    return ignores
        return None


def _rule(line: str) -> tuple[re.Pattern[str], bool, bool] | None:
    line = re.sub(r"(?<!\\) +$", "", line)
    if line.startswith("#") or not line.strip("!/"):
        return None
    from pathspec import GitIgnoreSpec

    body = re.sub(r"(^!?|/)\*\*$", r"\1**/*", line.removesuffix("/"))
    try:
        (rule,) = GitIgnoreSpec.from_lines([body + _END]).patterns
    except (ValueError, re.error):
        return None  # git too passes over a line that is no valid pattern
    return (rule.regex, bool(rule.include), line.endswith("/")) if rule.regex else None


parse_ignore_file = lru_cache(maxsize=256)(IgnoreFile)
