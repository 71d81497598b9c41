"""What rendering gives: text, with typed pieces where the template has structure."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NoReturn

from promptc.errors import InputError


class Structure:
    """A piece that is more than text, so it can be placed but never turned into a string."""

    def __str__(self) -> NoReturn:
        raise InputError(
            "a block, image or role line cannot go through a filter, a method or '~'",
            hint="place it with {{ }} alone, and filter the value before it goes in",
        )


@dataclass(frozen=True)
class Role(Structure):
    """The start of a message."""

    role: str
    fields: Mapping[str, Any] = field(default_factory=dict)
    """More keys of the message, such as `name` or `tool_calls`."""
    in_thread: bool = False


@dataclass(frozen=True)
class Part(Structure):
    """An image, audio or file part of a message, in OpenAI's form."""

    content: Mapping[str, Any]


@dataclass(frozen=True)
class Group(Structure):
    """Several pieces placed as one, such as the turns of a thread."""

    pieces: tuple["Piece", ...]


Piece = str | Structure
"""A string is final text: nothing looks for structure in it again."""
