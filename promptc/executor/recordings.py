"""Records what one run got from models and from outside, and gives it back to a later run."""

import asyncio
import difflib
from collections import deque
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any

from promptc.errors import InputError, PromptcError, RunError
from promptc.executor.options import HaltError
from promptc.executor.store import digest, kept_reply, plain, readable, reply_record, request_record
from promptc.plan import SeenFile
from promptc.request import Reply, Request
from promptc.settings import Settings
from promptc.workspace.data import redact_data

Entry = dict[str, Any]
"""One call: its `request`, and its `answer`, `result` or `error`."""

LOCAL_TOOLS = tuple(f"python promptc.tools.{name}:" for name in ("fs", "maths", "retrieval.fuzz"))
"""These depend on nothing but the workspace, so they run again, and a changed file shows as a changed request."""

_LONGEST_DIFFERENCE = 60
_TURN_SECONDS = 1.0
_NESTED = ContextVar("nested", default=False)


class MismatchError(HaltError):
    """A run asked for something that its recording does not hold."""


def outside_record(name: str, arguments: Mapping[str, Any]) -> dict[str, Any]:
    record: dict[str, Any] = plain({"outside": name, "arguments": arguments})
    return record


class Recording:
    """The run gets each answer as it is kept, without credentials, so that a replay goes the same way."""

    def __init__(self, settings: Settings, local: tuple[str, ...] = LOCAL_TOOLS) -> None:
        self.settings = settings
        self.local = local
        self.entries: list[Entry] = []
        self.finished: list[int] = []
        """The entries in the order in which they ended."""

    async def model(self, request: Request, call: Callable[[], Awaitable[Reply]]) -> Reply:
        if _NESTED.get():
            return await call()
        with self._entry(request_record(request)) as entry:
            reply = await call()
            entry["answer"] = plain(reply_record(reply), self.settings.scrub)
        return Reply(**{**vars(kept_reply(entry["answer"])), "usage": reply.usage})

    async def outside(
        self,
        name: str,
        arguments: Mapping[str, Any],
        call: Callable[[], Awaitable[Any]],
        shown: list[SeenFile] | None = None,
    ) -> Any:
        if name.startswith(self.local) or _NESTED.get():
            return await call()
        # What it asks on the way, such as the vectors that an index lacks, differs from machine to machine.
        earlier, token = len(shown or ()), _NESTED.set(True)
        try:
            with self._entry(outside_record(name, arguments)) as entry:
                entry["result"] = self._without_secrets(await call())
        finally:
            _NESTED.reset(token)
        if shown and (paths := sorted({file.path for file in shown[earlier:]})):
            entry["shows"] = paths
        return plain(entry["result"])

    def at_once(self, name: str, arguments: Mapping[str, Any], call: Callable[[], Any]) -> Any:
        """Like `outside`, for what a template asks while it renders."""
        with self._entry(outside_record(name, arguments)) as entry:
            entry["result"] = self._without_secrets(call())
        return plain(entry["result"])

    def _without_secrets(self, value: Any) -> Any:
        return redact_data(plain(value, self.settings.scrub), "the result")

    @contextmanager
    def _entry(self, request: dict[str, Any]) -> Iterator[Entry]:
        index, entry = len(self.entries), {"request": request}
        self.entries.append(entry)
        try:
            yield entry
        except PromptcError as error:
            entry["error"] = self._without_secrets(str(error))
            raise
        finally:
            # Only now do the settings know a key that the call released.
            entry["request"] = plain(request, self.settings.scrub)
            self.finished.append(index)


class Replay:
    """Finds each call by its content, and ends them in the recorded order, on which agents' memory depends."""

    def __init__(
        self,
        entries: list[Entry],
        finished: list[int],
        settings: Settings,
        seen: Callable[[str], SeenFile],
        local: tuple[str, ...] = LOCAL_TOOLS,
    ) -> None:
        self.entries, self.settings, self.seen, self.local = entries, settings, seen, local
        self.mismatch: MismatchError | None = None
        self._unused: dict[str, deque[int]] = {}
        for index, entry in enumerate(entries):
            self._unused.setdefault(digest(entry["request"]), deque()).append(index)
        self._due = deque(finished)
        self._taken: set[int] = set()
        self._waiting: dict[int, asyncio.Event] = {}

    async def model(self, request: Request, call: Callable[[], Awaitable[Reply]]) -> Reply:
        return kept_reply((await self._in_turn(request_record(request)))["answer"])

    async def outside(
        self,
        name: str,
        arguments: Mapping[str, Any],
        call: Callable[[], Awaitable[Any]],
        shown: list[SeenFile] | None = None,
    ) -> Any:
        if name.startswith(self.local):
            return await call()
        entry = await self._in_turn(outside_record(name, arguments))
        for path in entry.get("shows", ()):
            with suppress(InputError):
                (shown if shown is not None else []).append(self.seen(path))
        return plain(entry["result"])

    def at_once(self, name: str, arguments: Mapping[str, Any], call: Callable[[], Any]) -> Any:
        index = self._find(outside_record(name, arguments))
        self._end(index)
        if "error" in self.entries[index]:
            raise InputError(self.entries[index]["error"])
        return plain(self.entries[index].get("result"))

    async def _in_turn(self, request: dict[str, Any]) -> Entry:
        index = self._find(request)
        if self._due and self._due[0] != index:
            try:
                async with asyncio.timeout(_TURN_SECONDS):
                    await self._waiting.setdefault(index, asyncio.Event()).wait()
            except TimeoutError:
                # An earlier call is no longer made, so the order means nothing.
                self._due.clear()
        if self._waiting:
            # Lets the run act on the answer before this one.
            await asyncio.sleep(0)
        self._end(index)
        entry = self.entries[index]
        if "error" in entry:
            raise RunError(entry["error"])
        if "answer" not in entry and "result" not in entry:
            # Only the time limit of a tool stops a call in a run that goes on.
            raise TimeoutError
        return entry

    def _end(self, index: int) -> None:
        self._taken.add(index)
        while self._due and self._due[0] in self._taken:
            self._due.popleft()
        for woken in [self._due[0]] if self._due else list(self._waiting):
            if woken in self._waiting:
                self._waiting.pop(woken).set()

    def _find(self, request: dict[str, Any]) -> int:
        if not (found := self._unused.get(digest(request))):
            request = plain(request, self.settings.scrub)
            found = self._unused.get(digest(request))
        if found:
            return found.popleft()
        self._due.clear()
        self._end(-1)
        self.mismatch = self.mismatch or MismatchError(self._difference(request))
        raise self.mismatch

    def _difference(self, request: dict[str, Any]) -> str:
        subject = f"the call of '{request['outside']}'" if "outside" in request else "the request"
        new = readable(request).splitlines()
        unused = (self.entries[index]["request"] for index in sorted(sum(self._unused.values(), deque())))
        alike = [readable(old).splitlines() for old in unused if ("outside" in old) == ("outside" in request)]
        old = min(alike, key=lambda lines: len({*lines} ^ {*new}), default=[])
        lines = list(difflib.unified_diff(old, new, "recorded", "now", lineterm="", n=2))
        if len(lines) > _LONGEST_DIFFERENCE:
            lines[_LONGEST_DIFFERENCE:] = [f"({len(lines) - _LONGEST_DIFFERENCE:,} more lines)"]
        return "\n".join([f"{subject} {'no longer matches' if old else 'is not in'} the recording", *lines])
