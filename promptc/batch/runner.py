"""The row function. One process, a pool of them and a Ray cluster all run rows through it."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from promptc.batch.job import Job
from promptc.batch.reads import files_read
from promptc.batch.rows import Cells, Row
from promptc.compiler.program import Program
from promptc.compiler.scope import Project
from promptc.errors import PromptcError
from promptc.executor.events import Event
from promptc.executor.execute import execute
from promptc.executor.options import Recorder, RunOptions, Spending
from promptc.executor.result import IncompleteError, Result, usage_json
from promptc.plan import Plan
from promptc.request import Obstacle, Usage

_encode = json.JSONEncoder(ensure_ascii=False, default=str).encode


class Order(NamedTuple):
    """A row to run, and its share of the batch's limits."""

    row: Row
    concurrency: int = 1
    spending: Spending | None = None


class Done(NamedTuple):
    number: int
    record: bytes
    """The row's line in the results."""
    error: str | None
    cost: float | None
    has_edits: bool = False
    obstacle: Obstacle | None = None
    over_cost: bool = False
    reads: tuple[tuple[str, str], ...] = ()
    """The path and hash of each file that its templates read."""


class WorkerLostError(Exception):
    """A worker ended before it answered."""


class Worker(Protocol):
    async def run(self, order: Order, on_throttle: Callable[[], None]) -> Done: ...


@dataclass
class Runner:
    job: Job
    program: Program

    def __post_init__(self) -> None:
        self._cells = Cells(self.program, {**self.job.extra_vars, **self.job.vars})

    def compile(self, row: Row) -> Plan:
        job, variables = self.job, {**self.job.vars, **self._cells.variables(row.values)}
        files = self._cells.files(row.values)
        return self.program.compile(variables, files, model=job.model, extra_vars=job.extra_vars)

    async def run(self, order: Order, on_throttle: Callable[[], None], recorder: Recorder | None = None) -> Done:
        return await run_row(order, self.compile, self.job, self.program.project, on_throttle, recorder)


async def run_row(
    order: Order,
    plan_for: Callable[[Row], Plan],
    job: Job,
    project: Project,
    on_throttle: Callable[[], None],
    recorder: Recorder | None = None,
) -> Done:
    """A row that fails is a result like any other, with what it used up to then."""
    notes: list[str] = []
    used, obstacle = Usage(), None

    def watch(event: Event) -> None:
        nonlocal used, obstacle
        if event.kind == "model":
            used += event.usage or Usage()
            obstacle = event.detail.get("obstacle") or obstacle
        elif event.kind == "note" and "; trying again in " not in event.label:
            notes.append(event.label)

    options = RunOptions(
        job.max_tool_calls,
        order.spending,
        order.concurrency,
        on_event=watch,
        on_throttle=on_throttle,
        recorder=recorder,
    )
    error, reads = None, list[tuple[str, str]]()
    try:
        plan = plan_for(order.row)
        result = await execute(plan, options, project)
        reads = files_read(plan)
    except PromptcError as failure:
        result = failure.result if isinstance(failure, IncompleteError) else Result("", finish_reason="error")
        error = project.settings.scrub(str(failure))
    fields = result.to_json() | {"usage": usage_json(used)} | ({"notes": notes} if notes else {})
    record, over_cost = _record(order.row, error, fields), bool(order.spending and order.spending.reached)
    obstacle = obstacle if error else None
    return Done(order.row.number, record, error, used.cost, bool(result.edits), obstacle, over_cost, tuple(reads))


def failed(row: Row, error: str) -> Done:
    """For a row that never reached the row function."""
    return Done(row.number, _record(row, error, Result("", finish_reason="error").to_json()), error, 0.0)


def _record(row: Row, error: str | None, fields: Mapping[str, Any]) -> bytes:
    # Half a surrogate pair, which UTF-8 cannot hold, becomes the JSON escape for it.
    text = _encode({"row": row.number, "vars": row.values, **fields, "error": error})
    return text.encode(errors="backslashreplace") + b"\n"
