"""Plan to Result."""

from dataclasses import replace

from promptc.compiler.program import Program
from promptc.compiler.results import StepResult
from promptc.compiler.scope import Project, Scope
from promptc.errors import InputError
from promptc.executor.effects import checked_edits
from promptc.executor.options import RunOptions
from promptc.executor.outcome import Outcome
from promptc.executor.prompts import run_prompt
from promptc.executor.result import IncompleteError, Result
from promptc.executor.run import Place, Run
from promptc.executor.tasks import run_task
from promptc.plan import Origin, Plan
from promptc.plan_file import needs_spec, spec_digest
from promptc.workspace import File


async def execute(plan: Plan, options: RunOptions, project: Project | None = None) -> Result:
    """Writes nothing. `project` is where a saved plan runs; the default is the current folder."""
    scope: Scope | None = plan.scope
    project = scope.project if scope else project or Project.open()
    if scope is None and needs_spec(plan):
        scope = _restore(plan.origin, project)
    run = Run(project, options)
    place = Place(run, streams=True)

    def result(text: str, data: object, finish_reason: str) -> Result:
        edits = checked_edits(place.effects, run.seen, project.workspace, scope.spec.path if scope else None)
        return Result(text, data, edits, finish_reason, run.usage, tuple(run.tool_calls), project.workspace)

    try:
        for note in () if plan.pending else plan.notes:
            place.note(note)
        if scope:
            outcome = await run_task(scope.spec.task, scope, plan, place)
        elif plan.request:
            outcome = await run_prompt(plan, place, None, None, run_task)
        else:
            outcome = Outcome(StepResult(skipped=True), skip_reason=plan.text)
    except IncompleteError as error:
        error.result = result(error.text, error.data, "incomplete")
        raise
    finally:
        await run.resources.close()
    reason = "skipped" if outcome.result.skipped else "tool_calls" if outcome.for_caller else "stop"
    return replace(result(outcome.text, outcome.result.data, reason), skip_reason=outcome.skip_reason)


def _restore(origin: Origin | None, project: Project) -> Scope:
    if origin is None:
        raise InputError("this plan has tools or steps, but no 'origin'", hint="compile it again")
    is_path = "/" in origin.path or origin.path.endswith((".yaml", ".yml", ".prompty"))
    program = Program.load(project.workspace.root / origin.path if is_path else origin.path, project)
    # A built-in spec changes with promptc itself, and a plan outlives a release.
    if is_path and spec_digest(program.spec.document.source.text) != origin.sha256:
        raise InputError(f"{origin.path} has changed since this plan was compiled", hint="compile it again")
    files = [
        project.workspace.read(file) if isinstance(file, str) else File.from_text(file["path"], file["content"])
        for file in origin.files
    ]
    return program.scope({}, files, origin.model, origin.vars)[0]
