"""What an answer asks for, before any file is looked at."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Hunk:
    """Lines to find and the lines to put in their place. Every line ends with LF."""

    old: str
    new: str
    final_newline: bool | None = None
    """Whether the file ends with a line end afterwards, where a diff says so."""
    other_readings: tuple["Hunk", ...] = ()
    """For a search block with several divider lines: the readings with less old text, longest first."""


@dataclass(frozen=True)
class ProposedEdit:
    path: str
    """As the model wrote it."""
    form: Literal["whole", "diff", "search"]
    text: str = ""
    """The new content, for the whole form."""
    hunks: tuple[Hunk, ...] = ()
    creates: bool = False
    """A diff that starts from no file."""


class UnreadableError(ValueError):
    """Text that looks like an edit and cannot be read as one."""
