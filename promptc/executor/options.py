"""How a caller steers a run."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

from promptc.errors import RunError
from promptc.executor.events import Event
from promptc.plan import SeenFile
from promptc.request import Reply, Request


class HaltError(RunError):
    """Ends the whole run. Unlike other failures, it never goes back to a model, and `each` does not go on past it."""


class Recorder(Protocol):
    """Stands between a run and the outside, to keep its answers or to give kept ones."""

    async def model(self, request: Request, call: Callable[[], Awaitable[Reply]]) -> Reply: ...

    async def outside(
        self,
        name: str,
        arguments: Mapping[str, Any],
        call: Callable[[], Awaitable[Any]],
        shown: list[SeenFile] | None = None,
    ) -> Any:
        """A command, a Python function, a server's tool or a safety check. `name` says which; the result is JSON data.

        `call` adds to `shown` the files that its result shows.
        """


@dataclass
class Spending:
    """A limit in US dollars. Several runs can share one."""

    limit: float
    spent: float = 0.0
    """Includes an estimate for each call that is under way."""
    reached: bool = False
    """A call was not made because of the limit."""

    @classmethod
    def up_to(cls, limit: float | None) -> "Spending | None":
        return None if limit is None else cls(limit)


@dataclass(frozen=True)
class RunOptions:
    max_tool_calls: int = 100
    spending: Spending | None = None
    concurrency: int | None = None
    functions: Mapping[str, Callable[..., Any]] = field(default_factory=dict)
    """Bodies for the tools that have no action, by name."""
    on_text: Callable[[str], None] | None = None
    """Gets the spec's own answer as it arrives, unless a schema or a safety check must pass first."""
    on_event: Callable[[Event], None] | None = None
    on_throttle: Callable[[], None] | None = None
    recorder: Recorder | None = None
