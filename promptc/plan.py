"""The Plan: all that a run will send and do, as frozen data."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from promptc.request import Message, Request


@dataclass(frozen=True)
class SeenFile:
    """A file that was read for a model. Edits to it are checked against this."""

    path: str
    sha256: str | None
    """Of the bytes on disk. None for a file that was too large to read to its end."""
    whole: bool
    """Whether the model saw all of it, unchanged."""


@dataclass(frozen=True)
class BlockUse:
    """What one `def` or `defData` block put into the request."""

    name: str
    text: str
    flex: float | None = None


@dataclass(frozen=True)
class Cut:
    """Text of a block that the model does not see."""

    block: str
    path: str | None
    reason: Literal["flex", "maxTokens", "slice"]
    kept_lines: int
    left_out: bool = False
    """The whole file was left out."""


@dataclass(frozen=True)
class Screened:
    """Text that must pass the prompt injection check before it is sent."""

    block: str
    text: str
    required: bool


@dataclass(frozen=True)
class SystemUse:
    id: str
    why: str
