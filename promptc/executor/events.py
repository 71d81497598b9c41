"""What a run reports while it goes."""

from dataclasses import dataclass, field
from typing import Any, Literal

from promptc.request import Usage

Kind = Literal["model", "tool", "step", "each", "note"]


@dataclass(frozen=True)
class Event:
    """A piece of work starts or ends; both events have the same `id`. A note has only an end."""

    id: int
    parent: int | None
    depth: int
    kind: Kind
    label: str
    ended: bool = True
    seconds: float = 0.0
    usage: Usage | None = None
    error: str | None = None
    total: int | None = None
    """For `each`: the number of items. Each is a step under it."""
    detail: dict[str, Any] = field(default_factory=dict)
    """For a model: `messages`, and `answer` or `obstacle`. For a tool: `arguments` and `result`."""
