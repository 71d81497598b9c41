"""Runs a task: its steps, its condition, its action and its write. A spec, a step and a tool all come here."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from typing import Any

from promptc.compiler.results import EachResult, Skip, StepResult, to_json
from promptc.compiler.scope import Scope
from promptc.compiler.state import Rendering
from promptc.compiler.tasks import arguments_of, compile_action, enter_call, item_label, items_of, skip_reason
from promptc.errors import Fault, InputError, PromptcError, RunError
from promptc.executor.conversation import all_of
from promptc.executor.options import HaltError
from promptc.executor.outcome import Outcome
from promptc.executor.prompts import run_prompt
from promptc.executor.result import IncompleteError
from promptc.executor.run import Place, merge_seen
from promptc.executor.writes import propose_write
from promptc.plan import Plan
from promptc.spec.model import Call, Each, Prompt, Python, Run, Task, Text

_SKIPPED = StepResult(skipped=True)


async def run_task(task: Task, scope: Scope, plan: Plan | None, place: Place) -> Outcome:
    """Follows the plan where it is final, and compiles the rest as it is reached."""
    if plan and plan.action == "fail":
        raise InputError(plan.text)
    if plan and plan.action == "skip":
        for note in plan.notes:
            place.note(note)
        return Outcome(_SKIPPED, skip_reason=plan.text)
    scope = scope.enter(task)
    outcome = Outcome(StepResult())
    for index in range(len(task.steps) + 1):
        tested = task.condition and index == task.condition_after
        if tested and (reason := skip_reason(task, scope, place.note)) is not None:
            return Outcome(_SKIPPED, skip_reason=reason)
        if index < len(task.steps):
            step = task.steps[index]
            own = plan and plan.steps[index]
            if own and own.action == "skip":
                outcome = await run_task(step, scope, own, place)
            else:
                try:
                    with place.span("step", step.id) as (inside, _):
                        outcome = await run_task(step, scope.for_step(), own, inside)
                except IncompleteError as error:
                    if task.action or step is not task.steps[-1]:
                        # What its finished items gave is not this task's result.
                        error.text, error.data = "", None
                    raise
            scope = scope.with_value(step.id, outcome.result)
    if task.action:
        if plan is None or plan.pending:
            plan = Plan(task.id, **compile_action(task, scope))
        outcome = await _act(task, scope, plan, place)
    if task.write and not outcome.result.skipped:
        propose_write(task.write, task, outcome, scope, place)
    return outcome


async def _act(task: Task, scope: Scope, plan: Plan, place: Place) -> Outcome:
    for note in plan.notes:
        place.note(note)
    action = task.action
    match action:
        case Prompt():
            return await run_prompt(plan, place, task, scope, run_task)
        case Text():
            merge_seen(place.run.seen, plan.seen)
            place.shown.extend(plan.seen)
            return Outcome(StepResult.of_text(plan.text), {file.path: file for file in plan.seen})
        case Run():
            from promptc.executor.commands import run_command

            subject, command = f"the output of {plan.argv[0]}", partial(run_command, plan.argv, place.workspace.root)
            with _scrubbed_errors(subject, place):
                text = await place.outside("run", {"argv": list(plan.argv)}, command)
            return _from_outside(text, subject, place, parse=True)
        case Python():
            from promptc.executor.functions import call_python

            given = arguments_of(task, Rendering(scope)) if plan.live is None else plan.live
            earlier, subject = len(place.shown), f"the result of {action.function}"
            function = partial(call_python, action, given, scope, place)
            with nullcontext() if action.built_in else _scrubbed_errors(subject, place):
                value = await place.outside(f"python {plan.text}", given, function)
            outcome = _from_outside(value, subject, place)
            if isinstance(value, str) and not action.built_in:
                outcome = Outcome(StepResult(outcome.text, outcome.text))
            if isinstance(value, str) and outcome.result.text != value:
                place.shown[earlier:] = [replace(file, whole=False) for file in place.shown[earlier:]]
            if not scope.in_tool:
                merge_seen(place.run.seen, place.shown[earlier:])
            return outcome
        case Call():
            callee, inner = enter_call(action, task, Rendering(scope))
            return await run_task(callee, inner, plan.items[0], place)
    assert isinstance(action, Each)
    return await _run_each(action, task, scope, plan, place)


@contextmanager
def _scrubbed_errors(subject: str, place: Place) -> Iterator[None]:
    """A program that fails may print a credential, as its output may."""
    from promptc.executor.toolbox import without_secrets

    try:
        yield
    except RunError as error:
        if (clean := without_secrets(str(error), subject, place)) == str(error):
            raise
        raise type(error)(clean) from None


def _from_outside(value: Any, subject: str, place: Place, parse: bool = False) -> Outcome:
    from promptc.executor.toolbox import without_secrets

    if not isinstance(value, str):
        from promptc.workspace.data import redact_data

        data = redact_data(value, subject) if place.workspace.redact else value
        return Outcome(StepResult("" if data is None else place.settings.scrub(to_json(data)), data))
    text = without_secrets(value, subject, place)
    return Outcome(StepResult.of_text(text) if parse else StepResult(text))


async def _run_each(action: Each, task: Task, scope: Scope, plan: Plan, place: Place) -> Outcome:
    items = items_of(action, task, Rendering(scope)) if plan.live is None else plan.live
    if [item_label(item, index) for index, item in enumerate(items)] != [item.id for item in plan.items]:
        raise InputError(f"the items of {task.id} have changed since this plan was compiled", hint="compile it again")
    if isinstance(items, Skip):
        return Outcome(_SKIPPED, skip_reason=items.reason)
    finished: dict[int, tuple[StepResult, Place]] = {}
    failed: dict[int, Fault] = {}
    halted: list[HaltError] = []

    async def work(waiting: Iterator[int], around: Place) -> None:
        for index in waiting:
            item, own = items[index], plan.items[index]
            try:
                with replace(around, effects=[], shown=[]).span("step", own.id) as (inside, _):
                    result = (await run_task(action.task, scope.with_value("item", item), own, inside)).result
                finished[index] = StepResult(result.text, result.data, result.skipped, item), inside
            except HaltError as error:
                halted.append(error)
            except PromptcError as error:
                failed[index] = Fault(f"{own.id}: {error}")
            if halted:
                return

    with place.span("each", task.id, len(items)) as (inside, _):
        waiting = iter(range(len(items)))
        await all_of(work(waiting, inside) for _ in range(min(place.run.concurrency, len(items))))
    results = EachResult()
    for index in sorted(finished):
        results.append(finished[index][0])
        place.effects.extend(finished[index][1].effects)
    kept = [result for result in results if not result.skipped]
    all_data = bool(kept) and not any(isinstance(result.data, str | None) for result in kept)
    structured = action.task.schema is not None or all_data
    if halted and scope.in_tool:
        raise halted[0]
    if failed or halted:
        summary = Fault(f"{len(items) - len(finished)} of {len(items)} items of {task.id} did not finish")
        error = IncompleteError(
            [*(failed[index] for index in sorted(failed)), *(halted[0].faults if halted else ()), summary]
        )
        error.text, error.data = Outcome(results, structured=structured).text, results.data
        raise error
    return Outcome(results, structured=structured)
