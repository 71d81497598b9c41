"""`promptc run`."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from promptc.cli import arguments as given
from promptc.cli.styled import show_note, show_result
from promptc.errors import InputError, PromptcError, RefusedError, RunError

if TYPE_CHECKING:
    from promptc.compiler.scope import Project
    from promptc.executor.result import Result


def _flag(name: str, text: str) -> object:
    return typer.Option(name, help=text)


def run_command(
    spec: given.SpecName,
    files: given.Files = None,
    var: given.Vars = None,
    vars_file: given.VarsFile = None,
    model: given.Model = None,
    apply_edits: Annotated[bool, _flag("--apply-edits", "Write the edits without asking.")] = False,
    as_json: Annotated[bool, _flag("--json", "Print the whole result as one JSON object.")] = False,
    extract: Annotated[
        str | None, typer.Option(metavar="LANGUAGE", help="Print only the code in this language.")
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Save the plan, the answer and a trace.")] = None,
    out_annotations: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save findings: .sarif, .json or .csv.")
    ] = None,
    fail_on_errors: Annotated[bool, _flag("--fail-on-errors", "Exit with 1 if a finding is an error.")] = False,
    cached: Annotated[bool, _flag("--cache", "Reuse the answer to an identical request.")] = False,
    max_tool_calls: given.MaxToolCalls = 100,
    max_cost: given.MaxCost = None,
    concurrency: given.Concurrency = None,
    comment: Annotated[bool, _flag("--pull-request-comment", "Post the answer on the pull request.")] = False,
    description: Annotated[bool, _flag("--pull-request-description", "Put the answer in its description.")] = False,
    reviews: Annotated[bool, _flag("--pull-request-reviews", "Post findings as review comments.")] = False,
    quiet: given.Quiet = False,
) -> None:
    """Run a spec or a saved plan."""
    import asyncio

    from promptc.cli.running import running_specs
    from promptc.cli.trace import Trace, trace_markdown
    from promptc.compiler.results import to_json
    from promptc.executor.execute import execute
    from promptc.executor.options import RunOptions, Spending
    from promptc.executor.result import IncompleteError

    project = given.open_project(quiet)
    plan = given.compile_named(spec, files, var, vars_file, model, project)
    publishes = comment or description or reviews
    _check_destinations(out_annotations, publishes, project)

    def save(name: str, text: str) -> None:
        if out:
            given.write_output(out / name, project.settings.scrub(text))

    if out:
        from promptc.plan_file import plan_to_json

        save("plan.json", to_json(plan_to_json(plan), 2) + "\n")
    trace = Trace(quiet, keep=out is not None)
    options = RunOptions(
        max_tool_calls,
        Spending.up_to(max_cost),
        concurrency,
        on_text=trace.text if sys.stdout.isatty() and not as_json and not extract else None,
        on_event=trace,
    )
    cache = None
    if cached:
        from promptc.executor.cache import Cache

        cache = Cache(project.settings, trace)
        options = replace(options, on_event=cache, recorder=cache)
    failure: PromptcError | None = None
    try:
        with running_specs():
            result = asyncio.run(execute(plan, options, project))
    except IncompleteError as error:
        result, failure = error.result, error
    except RefusedError:
        if cache:
            cache.refused(plan)
        raise
    finally:
        trace.end_line()
        save("trace.md", trace_markdown(trace.events or ()))

    save("answer.md", result.text)
    if result.finish_reason == "skipped" and not result.skip_reason and not quiet:
        show_note(f"{plan.id} was skipped: its condition is false")
    streamed = trace.streamed and result.finish_reason != "tool_calls"
    answered = result.finish_reason != "skipped" and (result.text or not failure)
    if not as_json and not streamed and answered:
        show_result(_extracted(result, extract) if extract else result.text)
    if cache and not failure:
        cache.keep()
    result, refusal = _review(result, project, apply_edits, quiet)
    if cache and refusal:
        cache.refused(plan)
    if out or as_json:
        save("result.json", whole := to_json(result.to_json(), 2) + "\n")
        if as_json:
            show_result(whole)
    if out_annotations:
        from promptc.answers.reports import annotation_report

        given.write_output(out_annotations, annotation_report(result.annotations, out_annotations.suffix.lower()))
    if problem := failure or refusal:
        raise problem
    if publishes and result.finish_reason != "skipped":
        from promptc.tools.github.publish import publish

        asyncio.run(
            publish(
                spec_id=plan.id,
                text=result.text,
                annotations=result.annotations,
                comment=comment,
                description=description,
                reviews=reviews,
                workspace=project.workspace,
                settings=project.settings,
                on_note=(lambda _: None) if quiet else show_note,
            )
        )
    if fail_on_errors and any(annotation.severity == "error" for annotation in result.annotations):
        raise typer.Exit(1)


def _check_destinations(report: Path | None, publishes: bool, project: "Project") -> None:
    """Fails before a model is paid for an answer that would have nowhere to go."""
    if report:
        from promptc.answers.reports import REPORT_SUFFIXES

        if report.suffix.lower() not in REPORT_SUFFIXES:
            raise InputError(f"--out-annotations cannot write {report}", hint=f"use {', '.join(REPORT_SUFFIXES)}")
    if publishes:
        import asyncio

        from promptc.tools.github.publish import find_pull_request

        asyncio.run(find_pull_request(project.workspace, project.settings))


def _extracted(result: "Result", language: str) -> str:
    from promptc.workspace.kinds import language_named

    blocks = [fence.content for fence in result.fences if language_named(fence.language) == language_named(language)]
    if not blocks:
        found = ", ".join(dict.fromkeys(fence.language for fence in result.fences if fence.language))
        raise RunError(f"the answer has no {language} block", hint=f"it has: {found}" if found else "")
    return "\n".join(blocks)


def _review(result: "Result", project: "Project", apply: bool, quiet: bool) -> tuple["Result", PromptcError | None]:
    """Shows findings and edits, and writes the edits that the user wants."""
    if result.annotations and not quiet:
        from promptc.cli.findings import show_findings

        show_findings(result.annotations, project.workspace)
    if not result.edits:
        return result, None
    from promptc.cli.edits import review_edits
    from promptc.executor.edits import CheckFailedError

    try:
        return replace(result, edits=review_edits(result.edits, project.workspace, apply=apply, quiet=quiet)), None
    except CheckFailedError as error:
        return replace(result, edits=error.edits), error
