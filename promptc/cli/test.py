"""`promptc test`."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from promptc.cli import arguments as given
from promptc.cli.running import running_specs
from promptc.cli.styled import money, show_error, show_lines
from promptc.errors import InputError

if TYPE_CHECKING:
    from promptc.compiler.scope import Project
    from promptc.evals.cases import Trial
    from promptc.evals.runner import Mode, Subject
    from promptc.evals.summary import Tally

Line = tuple[str, str]

_STYLES = {"passed": "green", "failed": "bold red", "flaky": "bold yellow", "error": "bold red"}
_ANSWER_LINES = 8
_ANSWER_WIDTH = 200


def test_command(
    specs: Annotated[
        list[str] | None,
        typer.Argument(help="Specs or folders. The default is the workspace.", autocompletion=given.complete_spec),
    ] = None,
    models: Annotated[
        list[str] | None, typer.Option("--model", "-m", metavar="MODEL", help="A model to test. Repeat to compare.")
    ] = None,
    judge: Annotated[str | None, typer.Option(metavar="MODEL", help="The model for rubrics and facts.")] = None,
    repeat: Annotated[int, typer.Option(min=1, max=1000, metavar="N", help="Run each test this many times.")] = 1,
    record: Annotated[bool, typer.Option("--record", help="Save the answers beside each spec.")] = False,
    scripted: Annotated[bool, typer.Option("--scripted", help="Label the answers as not from a real model.")] = False,
    replay: Annotated[bool, typer.Option("--replay", help="Use the saved answers, and call nothing.")] = False,
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Save a JUnit XML report.")] = None,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Save an HTML report.")] = None,
    max_tool_calls: given.MaxToolCalls = 100,
    max_cost: given.MaxCost = None,
    concurrency: given.Concurrency = None,
    quiet: Annotated[bool, typer.Option("--quiet", "-q", help="List only the tests that do not pass.")] = False,
) -> None:
    """Run the tests in specs."""
    import asyncio

    from promptc.compiler.scope import Project
    from promptc.evals.runner import Trials, run_subjects
    from promptc.executor.options import RunOptions, Spending
    from promptc.models.aliases import resolve_model

    if replay and (record or scripted):
        raise InputError(f"--replay cannot go with {'--record' if record else '--scripted'}")
    for report in filter(None, (junit, html)):
        # `--junit poem.genai.yaml` is a spec to test, after an option whose file was forgotten.
        if report.is_dir() or report.suffix.lower() in (".yaml", ".yml", ".prompty") or junit == html:
            raise InputError(f"a report cannot be saved as {report}", hint="give each its own .xml or .html file")
    project = Project.open()
    for name in () if replay else filter(None, [*(models or ()), judge]):
        resolve_model(name, project.settings)
    mode: Mode = "replay" if replay else "record" if record else "live"
    options = RunOptions(max_tool_calls, Spending.up_to(max_cost), concurrency)
    how = Trials(mode, tuple(dict.fromkeys(models)) if models else (None,), repeat, judge, scripted, options)
    subjects, trials = _load(specs or [], project, mode)
    with running_specs():
        trials += asyncio.run(run_subjects(subjects, project, how, None if quiet else _progress))
    show_lines(_report(trials, quiet, record), sys.stdout)
    if faults := [fault for trial in trials for fault in trial.faults]:
        show_error(InputError(faults))
    if junit:
        from promptc.evals.junit import junit_report

        given.write_output(junit, junit_report(trials))
    if html:
        from promptc.evals.html import html_report

        given.write_output(html, html_report(trials, money))
    if any(trial.status != "passed" for trial in trials):
        raise typer.Exit(InputError.exit_code if faults else 1)


def _load(names: list[str], project: "Project", mode: "Mode") -> tuple[list["Subject"], list["Trial"]]:
    from promptc.evals.runner import load_subject, may_have_tests, unreadable

    library, subjects, broken = project.library, [], []
    # A spec that is named by itself must have tests; one that is found in a folder need not.
    alone = [name for name in names if name in library.own_paths or not (project.folder / name).is_dir()]
    named = set(library.select(alone, project.folder)) if alone else set()
    for path in library.select(names, project.folder):
        try:
            if path in named or may_have_tests(path, project):
                subjects.append(load_subject(path, project, mode))
                if path in named and not subjects[-1].cases:
                    raise InputError(f"{library.name(path)} has no tests", hint="add 'tests: {keywords: WORD}'")
        except InputError as error:
            broken.append(unreadable(path, project, error))
    if not broken and not any(subject.cases for subject in subjects):
        raise InputError("no spec here has tests", hint="add 'tests: {keywords: WORD}' to one")
    return subjects, broken


def _progress(done: int, total: int) -> None:
    if sys.stderr.isatty():
        text = f"{done:,} of {total:,} runs"
        sys.stderr.write(f"\r{text}" if done < total else f"\r{' ' * len(text)}\r")
        sys.stderr.flush()


def _report(trials: Sequence["Trial"], quiet: bool, recorded: bool) -> Iterator[Line]:
    from promptc.evals.summary import Tally, by_model, by_test, headline, provenance
    from promptc.request import Usage

    for tally in by_test(trials):
        if not quiet or tally.status != "passed":
            yield from _test_lines(tally)
    yield "", ""
    if len(models := by_model(trials)) > 1:
        width = max(len(model or "") for model in (*models, "model"))
        yield f"{'model':<{width}}  {'passed':>11}  {'rate':>4}  {'cost':>15}  {'mean time':>9}", "bold"
        for model, tally in models.items():
            passed = f"{tally.passed}/{len(tally.trials)}"
            yield (
                f"{model:<{width}}  {passed:>11}  {tally.rate:>4}  {money(tally.cost):>15}  {tally.seconds:7.2f} s",
                "",
            )
        yield "", ""
    judging = sum((trial.judging for trial in trials), Usage())
    facts = [headline(trials), money(Tally(trials).cost), *[f"judges {money(judging.cost)}"] * bool(judging.calls)]
    yield " · ".join(facts), "bold green" if all(trial.status == "passed" for trial in trials) else "bold red"
    if note := provenance(trials):
        yield note, "yellow"
    if recorded:
        kept = sum(trial.status != "error" for trial in trials)
        yield f"Recorded {kept} of {len(trials)} runs, in ID.recording.yaml beside each spec.", ""


def _test_lines(tally: "Tally") -> Iterator[Line]:
    trial = next((trial for trial in tally.trials if trial.status != "passed"), tally.trials[0])
    count = f" ({tally.passed} of {len(tally.trials)} passed)" * (len(tally.trials) > 1)
    model = f" [{trial.model}]" * bool(trial.model)
    yield f"{tally.status:<6}  {trial.spec}: {trial.test}{model}{count}", _STYLES[tally.status]
    details = [fault.message.partition("\n")[0] for fault in trial.faults] or [
        text for one in tally.trials for text in one.problems
    ]
    judged = [one for one in trial.verdicts if one.status == "passed" and one.check.startswith(("rubric", "fact"))]
    for text in dict.fromkeys(details):
        yield from ((f"        {line}", "") for line in text.split("\n"))
    yield from ((f"        passed {one.check}: {' '.join(one.reason.split())}", "dim") for one in judged)
    if details and not trial.faults:
        lines = trial.answer.splitlines()
        for line in lines[:_ANSWER_LINES]:
            yield f"        | {line[:_ANSWER_WIDTH]}{'…' * (len(line) > _ANSWER_WIDTH)}", "dim"
        if len(lines) > _ANSWER_LINES:
            yield f"        | ({len(lines) - _ANSWER_LINES:,} more lines; --html shows all)", "dim"
        yield f"        at {trial.position.path}:{trial.position.line}", "dim"
