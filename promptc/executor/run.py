"""The state of one run, and a place in it: every model call and every event goes through here."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping
from contextlib import AbstractAsyncContextManager, contextmanager
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any, TypeVar

from promptc.compiler.scope import Project
from promptc.errors import InputError, PromptcError
from promptc.executor.effects import Effect
from promptc.executor.events import Event, Kind
from promptc.executor.options import HaltError, RunOptions, Spending
from promptc.executor.resources import Resources
from promptc.models.aliases import resolve_model
from promptc.models.catalog import model_info
from promptc.plan import SeenFile
from promptc.request import CallError, Reply, Request, Usage
from promptc.settings import Settings
from promptc.workspace import Workspace

T = TypeVar("T")

DEFAULT_CONCURRENCY = 16


class Run:
    def __init__(self, project: Project, options: RunOptions) -> None:
        self.project = project
        self.options = options
        self.concurrency: int = options.concurrency or project.settings.option("concurrency", DEFAULT_CONCURRENCY)
        self.calls = asyncio.Semaphore(self.concurrency)
        self.resources = Resources()
        self.usage = Usage()
        self.tool_calls: list[dict[str, Any]] = []
        self.memory: list[dict[str, str]] = []
        """What the agents were asked and what they answered."""
        self.seen: dict[str, SeenFile] = {}
        self.ids = count(1)
        self.noted: set[str] = set()


def merge_seen(seen: dict[str, SeenFile], files: Iterable[SeenFile]) -> None:
    """A glimpse of a file does not undo having seen the same text whole."""
    for file in files:
        earlier = seen.setdefault(file.path, file)
        if file.whole and not earlier.whole:
            seen[file.path] = file


@dataclass(frozen=True)
class Place:
    """A place in a run's trace. It is also the context of built-in tools."""

    run: Run
    effects: list[Effect] = field(default_factory=list)
    """The edits proposed here. They count only if the work around them finishes."""
    shown: list[SeenFile] = field(default_factory=list)
    """The files in the result of the tool call that is under way."""
    parent: int | None = None
    depth: int = 0
    streams: bool = False
    hidden: bool = False
    """Requests from here hold an answer that may be withheld, so the trace does not show them."""

    @property
    def workspace(self) -> Workspace:
        return self.run.project.workspace

    @property
    def settings(self) -> Settings:
        return self.run.project.settings

    def saw(self, file: SeenFile) -> None:
        self.shown.append(file)

    def note(self, message: str) -> None:
        if (report := self.run.options.on_event) and message not in self.run.noted:
            self.run.noted.add(message)
            report(Event(next(self.run.ids), self.parent, self.depth, "note", self.settings.scrub(message)))

    async def shared(self, key: str, make: Callable[[], AbstractAsyncContextManager[T]]) -> T:
        resource: T = await self.run.resources.get(key, make)
        return resource

    @contextmanager
    def span(self, kind: Kind, label: str, total: int | None = None) -> Iterator[tuple["Place", dict[str, Any]]]:
        """Reports a piece of work. Gives the place inside it, and a mapping for the event's details."""
        report, number, started = self.run.options.on_event, next(self.run.ids), time.perf_counter()
        detail: dict[str, Any] = {}
        inside = Place(self.run, self.effects, self.shown, number, self.depth + 1)
        if report is None:
            yield inside, detail
            return
        event = Event(number, self.parent, self.depth, kind, self.settings.scrub(label), False, total=total)
        report(event)
        try:
            yield inside, detail
        except BaseException as error:
            detail["error"] = self.settings.scrub(str(error)) if isinstance(error, PromptcError) else "stopped"
            raise
        finally:
            usage, cause = detail.pop("usage", None), detail.pop("error", None)
            seconds = time.perf_counter() - started
            report(replace(event, ended=True, seconds=seconds, usage=usage, error=cause, detail=detail))

    async def outside(self, name: str, arguments: Mapping[str, Any], call: Callable[[], Awaitable[Any]]) -> Any:
        recorder = self.run.options.recorder
        return await (recorder.outside(name, arguments, call, self.shown) if recorder else call())

    async def ask(
        self, request: Request, on_text: Callable[[str], None] | None = None, withheld: bool = False
    ) -> Reply:
        """`withheld` keeps the answer out of the trace, as it has yet to pass a safety check."""
        run, options = self.run, self.run.options
        if ":" not in request.model:
            request = replace(request, model=resolve_model(request.model, self.settings).model or request.model)

        async def call() -> Reply:
            from promptc.models.call import complete

            held = self._reserve(request, options.spending) if options.spending else 0.0
            try:
                reply = await complete(
                    request, self.settings, on_text=on_text, on_note=self.note, on_throttle=options.on_throttle
                )
                held -= reply.usage.cost or 0.0
                return reply
            except CallError as error:
                held -= (error.usage and error.usage.cost) or 0.0
                run.usage += error.usage or Usage()
                detail.update(usage=error.usage, obstacle=error.obstacle)
                raise
            finally:
                if options.spending:
                    options.spending.spent -= held

        async with run.calls:
            with self.span("model", request.model) as (_, detail):
                detail["messages"] = [] if self.hidden else request.messages
                reply = await (options.recorder.model(request, call) if options.recorder else call())
                detail |= {"usage": reply.usage, "answer": "" if withheld else reply.text}
        run.usage += reply.usage
        return reply

    def _reserve(self, request: Request, spending: Spending) -> float:
        from promptc.compiler.tokens import count_request

        info = model_info(request.model, self.settings)
        if info.input_price is None:
            raise InputError(f"--max-cost cannot be held, as the price of {request.model} is not known")
        estimate = info.input_price * count_request(
            request.messages, request.native_tools, request.schema, info.encoding
        )
        if spending.spent + estimate > spending.limit:
            spending.reached = True
            raise HaltError(
                f"the next call would pass --max-cost ${spending.limit:g}, with ${spending.spent:.4f} spent so far"
            )
        spending.spent += estimate
        return estimate
