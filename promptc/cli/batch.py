"""`promptc batch`."""

import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from promptc.cli import arguments as given
from promptc.cli.running import running_specs
from promptc.cli.styled import money, show_lines, show_note
from promptc.errors import InputError

if TYPE_CHECKING:
    from promptc.batch.batch import Batch
    from promptc.batch.runner import Done
    from promptc.batch.survey import Survey

_WAITING = 75
"""EX_TEMPFAIL: nothing is wrong, and the results are not there yet."""
_FAILURES_SHOWN = 5
_REDRAW_SECONDS = 0.1
_LOG_SECONDS = 10


def batch_command(
    spec: given.SpecName,
    rows: Annotated[Path, typer.Argument(metavar="ROWS", help="A CSV, TSV, XLSX or JSON Lines file.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The results: .jsonl or .csv.")],
    var: given.Vars = None,
    vars_file: given.VarsFile = None,
    model: given.Model = None,
    concurrency: given.Concurrency = None,
    max_cost: given.MaxCost = None,
    max_tool_calls: Annotated[int, typer.Option(min=0, metavar="N", help="The most tool calls for a row.")] = 100,
    ray: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run the rows on this Ray cluster.")] = None,
    provider_batch: Annotated[
        bool, typer.Option("--provider-batch", help="Submit to the provider's batch API; run again to collect.")
    ] = False,
    quiet: given.Quiet = False,
) -> None:
    """Run a spec once for each row. The same command again resumes."""
    import asyncio

    from promptc.batch.batch import open_batch
    from promptc.batch.job import Job
    from promptc.batch.pace import Window
    from promptc.executor.run import DEFAULT_CONCURRENCY

    if ray is not None and provider_batch:
        raise InputError("--ray and --provider-batch are two ways to run the rows", hint="choose one")
    project = given.open_project(quiet)
    job = Job(spec, project.folder, given.read_vars(var), given.read_vars_file(vars_file), model, max_tool_calls)
    window = Window(concurrency or project.settings.option("concurrency", DEFAULT_CONCURRENCY))
    with open_batch(job, project, rows, out) as batch, running_specs():
        progress, stop = _Progress(batch, out, quiet), None
        try:
            if not batch.results.is_settled():
                batch.results.check_unedited()
                if not batch.left:
                    with batch.results.writing():
                        batch.state.submissions.clear()
                elif provider_batch:
                    from promptc.batch.provider import run_at_provider

                    asyncio.run(run_at_provider(batch, max_cost, progress))
                elif ray is not None:
                    stop = asyncio.run(batch.run_on_ray(ray, window, max_cost, progress))
                else:
                    stop = batch.run_here(window, max_cost, progress)
        except KeyboardInterrupt:
            progress.sum_up()
            raise
        finally:
            progress.clear()
        progress.sum_up()
    if stop:
        raise stop
    if batch.left:
        raise typer.Exit(_WAITING if batch.state.submissions else 1)


def _rows(count: int) -> str:
    return f"{count:,} row" + "s" * (count != 1)


class _Progress:
    """A bar on a terminal, and a line now and then in a log."""

    def __init__(self, batch: "Batch", out: Path, quiet: bool) -> None:
        self._batch, self._out, self._quiet = batch, out, quiet
        self._terminal = sys.stderr.isatty()
        self._bar: Any = None
        self._count = self._failures = self._edited = 0
        self._total = batch.left
        self._cost: float | None = 0.0
        self._started = self._drawn = time.monotonic()

    def checking(self, rows: int, of: int) -> None:
        if not self._count:
            self._started = self._drawn = time.monotonic()
        self._count, self._total = self._count + rows, of
        self._draw("checked")

    def checked(self, survey: "Survey", rows: int, price_share: float) -> None:
        self.clear()
        self._count, self._started = 0, time.monotonic()
        for note in self._batch.rows.notes:
            self.note(note)
        for note, line in survey.notes.items():
            self.note(f"{self._batch.rows.name}:{line}: {note}")
        if survey.noted_rows > len(survey.notes):
            self.note(f"{_rows(survey.noted_rows)} have such notes, and each result lists its own")
        earlier = len(self._batch.rows) - self._batch.left
        parts = [f"{_rows(rows)} to run" + (f", {earlier:,} done before" if earlier else "")]
        if survey.unpriced:
            parts.append(f"about {survey.tokens:,.0f} input tokens; the price of {min(survey.unpriced)} is not known")
        elif survey.calls:
            answers = f"{money(survey.answer_price * 100 * price_share)} if answers average 100 tokens"
            if survey.answer_ceiling is not None:
                answers = f"at most {money(survey.answer_ceiling * price_share)} for the answers"
            inputs = f"{money(survey.input_cost * price_share)} for about {survey.tokens:,.0f} input tokens"
            parts.append(f"estimated cost {inputs}, plus {answers}")
        more = "; tools and the results of steps add to that" if survey.open_ended else ""
        self._say(": ".join(parts) + more)

    def done(self, done: "Done") -> None:
        self._count += 1
        self._edited += done.has_edits
        self._cost = None if self._cost is None or done.cost is None else self._cost + done.cost
        if done.error:
            self._failures += 1
            if self._failures <= _FAILURES_SHOWN:
                self.clear()
                line = self._batch.rows[done.number].line
                show_lines([(f"{self._batch.rows.name}:{line}: {done.error.splitlines()[0]}", "red")])
        self._draw("rows")

    def note(self, message: str) -> None:
        if not self._quiet:
            self.clear()
            show_note(message)

    def clear(self) -> None:
        if self._bar:
            self._bar.stop()
            self._bar = None

    def sum_up(self) -> None:
        from promptc.batch.results import FAILED, GOOD

        self.clear()
        batch = self._batch
        parts = [f"{self._out}: {batch.results.count(GOOD):,} of {_rows(len(batch.rows))} done"]
        if waiting := sum(last - first + 1 for each in batch.state.submissions for first, last in each.spans):
            parts.append(f"{waiting:,} with the provider")
        elif failures := batch.results.count(FAILED):
            parts.append(f"{failures:,} failed")
        if self._cost:
            parts.append(f"{money(self._cost)} spent in this run")
        self._say(", ".join(parts))
        if self._edited:
            self.note(f"edits were proposed in {_rows(self._edited)}; they are in the results, and none was applied")
        if batch.left:
            self._say(f"the same command again {'collects them' if waiting else 'runs the rest'}")

    def _say(self, line: str) -> None:
        if not self._quiet:
            show_lines([(line, "")])

    def _draw(self, what: str) -> None:
        now = time.monotonic()
        if self._quiet or now - self._drawn < (_REDRAW_SECONDS if self._terminal else _LOG_SECONDS):
            return
        self._drawn = now
        text = f"{self._count:,}/{self._total:,} {what}, {self._count / (now - self._started):,.1f}/s"
        if what == "rows":
            text += f", {money(self._cost)}" + (f", {self._failures:,} failed" if self._failures else "")
        if not self._terminal:
            self._say(text)
            return
        if not self._bar:
            from rich.console import Console
            from rich.progress import BarColumn, Progress, TimeRemainingColumn

            columns = BarColumn(), "{task.description}", TimeRemainingColumn()
            self._bar = Progress(*columns, console=Console(stderr=True), auto_refresh=False, transient=True)
            self._bar.add_task(text)
            self._bar.start()
        self._bar.update(0, description=text, completed=self._count, total=self._total, refresh=True)
