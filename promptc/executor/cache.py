"""`--cache`: gives the kept answer to a request that was made before."""

from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from promptc.errors import InputError
from promptc.executor.events import Event
from promptc.executor.store import digest, kept_reply, plain, read_store, reply_record, request_record, write_store
from promptc.models.providers import PROVIDERS, split_model
from promptc.plan import Plan, SeenFile
from promptc.request import Reply, Request
from promptc.settings import Settings


@dataclass(frozen=True)
class _Used:
    path: Path
    fresh: dict[str, Any] | None
    """None for an answer that was kept already."""


class Cache:
    """An answer is kept once its step or run has ended well, so one that fails is asked for again.

    It learns that from the run's events: pass it as `on_event` too, and end with `keep` or `refused`.
    """

    def __init__(self, settings: Settings, on_event: Callable[[Event], None]) -> None:
        self.folder = user_cache_path("promptc") / "answers"
        self.settings, self.on_event = settings, on_event
        self._asking = Event(0, None, 0, "model", "")
        self._step: str | None = None
        self._pending: dict[int | None, list[_Used]] = {}
        self._used: list[tuple[Path, str | None]] = []

    def __call__(self, event: Event) -> None:
        if event.kind == "model":
            self._asking = event
        elif event.kind != "note":
            if event.parent is None:
                self._step = event.label if event.kind == "step" and not event.ended else None
            used = self._pending.pop(event.id, [])
            if event.error:
                self._forget([one.path for one in used])
            elif event.kind == "step":
                self._keep(used)
            else:
                self._pending.setdefault(event.parent, []).extend(used)
        self.on_event(event)

    async def model(self, request: Request, call: Callable[[], Awaitable[Reply]]) -> Reply:
        around, step = self._asking.parent, self._step
        path = self.folder / f"{digest([request_record(request), self._server(request)])}.yaml"
        try:
            reply, fresh = kept_reply(read_store(path, path.name)["answer"]), None
        except (InputError, KeyError, TypeError, AttributeError):
            reply = await call()
            fresh = plain(reply_record(reply), self.settings.scrub)
        self._pending.setdefault(around, []).append(_Used(path, fresh))
        self._used.append((path, step))
        return reply

    async def outside(
        self,
        name: str,
        arguments: Mapping[str, Any],
        call: Callable[[], Awaitable[Any]],
        shown: list[SeenFile] | None = None,
    ) -> Any:
        return await call()

    def keep(self) -> None:
        self._keep(self._pending.pop(None, []))

    def refused(self, plan: Plan) -> None:
        """Edits are checked after their steps have ended, so a refusal takes back every answer that may hold one."""
        clean = {step.id for step in plan.steps if not _edits(step)}
        self._forget([one.path for one in self._pending.pop(None, [])])
        if _edits(plan):
            self._forget([path for path, step in self._used if step not in clean])

    def _server(self, request: Request) -> list[str | None]:
        """Two servers may give one name to different models."""
        provider = PROVIDERS.get(split_model(request.model)[0] or "openai")
        found = self.settings.find(*provider.endpoint_names) if provider else None
        named = request.connection.endpoint if request.connection else None
        variables = self.settings.references(f"{request.model} {named}")
        return [named, found.text if found else None, *(variable.text for variable in variables)]

    def _keep(self, used: list[_Used]) -> None:
        try:
            for one in used:
                if one.fresh:
                    self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                    write_store(one.path, {"answer": one.fresh})
        except (OSError, InputError):
            self.on_event(Event(0, None, 0, "note", f"an answer was not kept, as {self.folder} cannot be written"))

    def _forget(self, paths: list[Path]) -> None:
        for path in paths:
            with suppress(OSError):
                path.unlink()


def _edits(plan: Plan) -> bool:
    return any(task.writes or task.answer.reads_edits for task in plan.walk())
