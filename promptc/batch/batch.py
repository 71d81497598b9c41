"""A batch from start to end: read the rows, check them, run what is left, and put the results in order."""

import asyncio
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from promptc.batch.job import Job, Sources
from promptc.batch.pace import Window
from promptc.batch.processes import Child, children
from promptc.batch.results import GOOD, Results
from promptc.batch.rows import Rows
from promptc.batch.runner import Done, Runner, WorkerLostError
from promptc.batch.schedule import Schedule
from promptc.batch.sheet import Sheet
from promptc.batch.state import State, open_state
from promptc.batch.survey import MOST_FAULTS, Survey, survey_rows
from promptc.compiler.program import Program
from promptc.compiler.results import Placeholder
from promptc.compiler.scope import Project
from promptc.compiler.variables import bind_spec
from promptc.errors import InputError, RunError
from promptc.executor.conversation import all_of
from promptc.models.arguments import call_arguments
from promptc.models.providers import LOCAL
from promptc.models.route import find_route
from promptc.models.runtime import load_litellm
from promptc.plan import Plan

_SUFFIXES = (".jsonl", ".ndjson", ".csv")
_ROWS_A_GROUP = 128


class Watcher(Protocol):
    def checking(self, rows: int, of: int) -> None: ...

    def checked(self, survey: Survey, rows: int, price_share: float) -> None: ...

    def done(self, done: Done) -> None: ...

    def note(self, message: str) -> None: ...


@dataclass(frozen=True)
class Batch:
    """A method that runs rows gives the reason for stopping early, if there was one."""

    runner: Runner
    rows: Rows
    state: State
    results: Results

    @property
    def left(self) -> int:
        return len(self.rows) - self.results.count(GOOD)

    def run_here(self, window: Window, max_cost: float | None, watcher: Watcher) -> RunError | None:
        self._refuse_if_submitted()
        embedded = False
        for request in (task.request for task in self.sample().walk() if task.request):
            route = find_route(request, self.runner.program.project.settings)
            call_arguments(request, route)
            embedded |= route.provider == LOCAL
            load_litellm()

        async def run(others: list[Child]) -> RunError | None:
            await all_of(child.connect() for child in others)
            await self.check(self.results.pending(), self.left, others, max_cost, watcher)
            with self.results.writing():
                schedule = Schedule(self.rows, self.results, window, max_cost, watcher.done)
                return await schedule.run([*others, self.runner])

        # The embedded model already uses every core, and each process would load a copy of its own.
        with children(self.runner, 0 if embedded else self.left, window.most) as others:
            return asyncio.run(run(others))

    async def run_on_ray(
        self, address: str, window: Window, max_cost: float | None, watcher: Watcher
    ) -> RunError | None:
        from promptc.batch.cluster import actors

        self._refuse_if_submitted()
        await self.check(self.results.pending(), self.left, (), max_cost, watcher)
        async with actors(address, self.runner, self.sample(), window.most) as workers:
            with self.results.writing():
                return await Schedule(self.rows, self.results, window, max_cost, watcher.done).run(workers)

    def sample(self) -> Plan:
        """The first plan that does something. A bad row is left for the check, which names it."""
        for number in self.results.pending():
            try:
                if (plan := self.runner.compile(self.rows[number])).action != "skip":
                    return plan
            except InputError:
                break
        return Plan("", "skip")

    def _refuse_if_submitted(self) -> None:
        if self.state.submissions:
            raise InputError("a provider is working on rows of this batch", hint="collect them with --provider-batch")

    async def check(
        self,
        numbers: Iterable[int],
        count: int,
        others: Sequence[Child],
        max_cost: float | None,
        watcher: Watcher,
        price_share: float = 1.0,
    ) -> Survey:
        survey, groups = Survey(), self.rows.groups(numbers, _ROWS_A_GROUP)

        async def lane(child: Child | None) -> None:
            for group in groups:
                try:
                    survey.add(await child.survey(group) if child else survey_rows(self.runner, group))
                except WorkerLostError:
                    survey.add(survey_rows(self.runner, group))
                watcher.checking(len(group), count)
                if len(survey.faults) >= MOST_FAULTS:
                    return
                await asyncio.sleep(0)

        # A child has several groups in hand, so that it does not wait while this process checks one of its own.
        await all_of(map(lane, [*others, *others, *others, None]))
        if survey.faults:
            raise survey.refusal(self.rows.name)
        if max_cost is not None and survey.unpriced:
            raise InputError(f"--max-cost cannot be held, as the price of {min(survey.unpriced)} is not known")
        watcher.checked(survey, count, price_share)
        return survey


@contextmanager
def open_batch(job: Job, project: Project, rows_path: Path, out: Path) -> Iterator[Batch]:
    name, place = str(out), out.resolve()
    if out.suffix.lower() not in _SUFFIXES:
        raise InputError(f"--out cannot write {name}", hint="end the name with .jsonl or .csv")
    if place == rows_path.resolve():
        raise InputError(f"--out names the file of rows, {name}", hint="give another --out")
    program = Program.load(job.spec, project)
    _check_variables(program, job)
    try:
        with tempfile.TemporaryFile() as store:
            rows = Rows(rows_path, program, {*job.vars, *job.extra_vars}, store)
            with open_state(place, name, Sources(program, job).digests | {"the rows": rows.digest}) as state:
                sheet = Sheet(rows.columns, program.spec.task.schema) if out.suffix.lower() == ".csv" else None
                results = Results(place, name, state, len(rows), sheet)
                results.check_files(project.workspace)
                yield Batch(Runner(job, program), rows, state, results)
    except OSError as error:
        raise InputError(f"cannot write {name}: {error.strerror or error}") from None


def _check_variables(program: Program, job: Job) -> None:
    """A fault in --var is told once, and not as a fault of every row."""
    bind_spec(program.spec, job.vars, {name: Placeholder(name) for name in program.parameters} | dict(job.extra_vars))
