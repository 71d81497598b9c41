"""What a run lends to a built-in tool."""

from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from promptc.plan import SeenFile
from promptc.request import Reply, Request, ToolSchema
from promptc.settings import Settings
from promptc.workspace import Workspace

T = TypeVar("T")


class ToolContext(Protocol):
    """The first argument of every built-in tool function."""

    @property
    def workspace(self) -> Workspace: ...

    @property
    def settings(self) -> Settings: ...

    async def ask(self, request: Request) -> Reply:
        """Calls a model as part of this run: traced, priced and recorded. The request may name an alias."""

    async def shared(self, key: str, make: Callable[[], AbstractAsyncContextManager[T]]) -> T:
        """A resource that is opened on first use and closed when the run ends, both in one task of its own."""

    def saw(self, file: SeenFile) -> None:
        """Records that the tool's result shows this file, so that edits to it can be checked."""

    def note(self, message: str) -> None:
        """Tells the user something on stderr."""


@dataclass(frozen=True)
class RemoteTool:
    """A tool that a server offers."""

    schema: ToolSchema
    call: Callable[[dict[str, Any]], Awaitable[str]]
