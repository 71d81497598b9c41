"""The errors that promptc reports: one kind for each exit code, each holding every fault that was found."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

_WIDEST_EXCERPT = 160


@dataclass(frozen=True)
class Position:
    """A place in a file. Lines and columns count from 1."""

    path: str
    line: int = 1
    column: int = 1
    length: int = 1
    excerpt: str = ""
    """The source line, to show under the message."""

    def __str__(self) -> str:
        return f"{self.path}:{self.line}:{self.column}"


@dataclass(frozen=True)
class Source:
    """The text of a file, under the name that messages give it."""

    path: str
    text: str

    def position(self, offset: int, length: int = 1) -> Position:
        start = self.text.rfind("\n", 0, offset) + 1
        end = self.text.find("\n", offset)
        line = self.text[start : end if end >= 0 else None]
        column = offset - start
        length = max(1, min(length, len(line) - column))
        return Position(self.path, self.text.count("\n", 0, offset) + 1, column + 1, length, line)


@dataclass(frozen=True)
class Fault:
    """One thing that is wrong: the cause, the place and the way out."""

    message: str
    position: Position | None = None
    hint: str = ""

    def __str__(self) -> str:
        at = self.position
        head = f"{at}: {self.message}" if at else self.message
        if at is None or not at.excerpt or len(at.excerpt) > _WIDEST_EXCERPT:
            return f"{head}\n  {self.hint}" if self.hint else head
        gutter = " " * len(str(at.line))
        marks = " " * (at.column - 1) + "^" * at.length
        return f"{head}\n  {at.line} | {at.excerpt.expandtabs(1)}\n  {gutter} | {marks} {self.hint}".rstrip()


class PromptcError(Exception):
    """Anything that promptc reports without a traceback."""

    exit_code = 1

    def __init__(self, cause: str | Iterable[Fault], position: Position | None = None, hint: str = "") -> None:
        self.faults = (Fault(cause, position, hint),) if isinstance(cause, str) else tuple(dict.fromkeys(cause))
        super().__init__(self.faults)

    def __str__(self) -> str:
        return "\n".join(map(str, self.faults))

    def faults_at(self, position: Position) -> list[Fault]:
        """The faults, with this position for those that have none."""
        return [fault if fault.position else replace(fault, position=position) for fault in self.faults]


class InputError(PromptcError):
    """A bad spec, input or configuration."""

    exit_code = 2


class RunError(PromptcError):
    """The model or a step failed."""

    exit_code = 3


class RefusedError(PromptcError):
    """The answer missed its schema, or an edit was unsafe."""

    exit_code = 4


def suggest(word: str, choices: Iterable[str]) -> str:
    """A hint that names the choice nearest to a misspelt word, or nothing when none is near."""
    from difflib import get_close_matches

    by_folded = {choice.casefold(): choice for choice in choices}
    near = get_close_matches(word.casefold(), by_folded, n=1)
    return f"did you mean '{by_folded[near[0]]}'?" if near else ""
