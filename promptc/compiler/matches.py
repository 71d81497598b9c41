"""A `grep` match as templates see it: with the lines around it, and a way to fit a rewrite into its place."""

import re
import textwrap
from dataclasses import dataclass
from functools import lru_cache
from typing import ClassVar

from promptc.compiler.answer_text import QUOTES, fenced, unquoted
from promptc.workspace import Match

_NEARBY_LINES = 8
_NEARBY_WIDTH = 300
_OPENS_BLOCK = (":", "{", "(", "[")


@dataclass(frozen=True)
class Found(Match):
    TEMPLATE_FIELDS: ClassVar = Match.TEMPLATE_FIELDS | {"exact", "nearby", "dedented", "fitted"}

    @property
    def nearby(self) -> str:
        lines, first = lines_of(self.file.content), self.line - 1
        last = first + self.text.count("\n") + 1
        return "\n".join(line[:_NEARBY_WIDTH] for line in lines[max(first - _NEARBY_LINES, 0) : last + _NEARBY_LINES])

    @property
    def dedented(self) -> str:
        return self.text.strip().replace(f"\n{self._indent}", "\n")

    def fitted(self, answer: object) -> str:
        """An answer with the match's indentation and outer white space, and no wrapping that the match lacks."""
        text, core = str(answer), self.text.strip()
        code = None if "```" in core or "~~~" in core else fenced(text, alone=False)
        if code is not None:
            text = code
        elif not any(quote in core for quote in QUOTES) and (inner := unquoted(text.strip())) != text.strip():
            text = inner
        first, *rest = textwrap.dedent(text).strip().split("\n")
        if not self._is_indented(first, rest):
            rest = [self._indent + line if line else line for line in rest]
        before, _, after = self.text.partition(core) if core else (self.text, "", "")
        return before + "\n".join([first, *rest]) + after

    @property
    def _indent(self) -> str:
        """That of the line where the match's text begins, unless a later line of it has less."""
        skipped = self.text.count("\n", 0, len(self.text) - len(self.text.lstrip()))
        indent = indent_of(lines_of(self.file.content)[self.line - 1 + skipped])
        return indent if all(line.startswith(indent) for line in self.text.strip().split("\n")[1:] if line) else ""

    def _is_indented(self, first: str, rest: list[str]) -> bool:
        """Whether the lines after an unindented first one already stand where they would in the file."""
        filled, indent = [line for line in rest if line], self._indent
        if not filled or not all(line.startswith(indent) for line in filled):
            return False
        old = [line for line in self.text.strip().split("\n")[1:] if line]
        same_depth = bool(old) and indent_of(filled[0]) == indent_of(old[0]) != indent
        return same_depth or not first.rstrip().endswith(_OPENS_BLOCK)


def whole_words(words: list[str]) -> str:
    """A regular expression for any of the words or phrases, but not for a part of a longer word."""
    choices = "|".join(map(re.escape, sorted({str(word) for word in words if word}, key=lambda w: (-len(w), w))))
    return rf"(?<!\w|\w['’])(?:{choices or '(?!)'})(?!\w|['’]\w)"


def indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


@lru_cache(maxsize=8)
def lines_of(text: str) -> list[str]:
    return text.split("\n")
