"""Runs a task: its steps, its condition, its action and its write. A spec, a step and a tool all come here."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from promptc.compiler.results import EachResult, Skip, StepResult, to_json
from promptc.compiler.scope import Scope
from promptc.compiler.state import Rendering
from promptc.compiler.tasks import arguments_of, compile_action, enter_call, holds, item_label, items_of
from promptc.errors import Fault, InputError, PromptcError
from promptc.executor.conversation import all_of
from promptc.executor.options import HaltError
from promptc.executor.outcome import Outcome
from promptc.executor.prompts import run_prompt
from promptc.executor.result import IncompleteError
from promptc.executor.run import Place, merge_seen
from promptc.executor.writes import propose_write
from promptc.plan import Plan
from promptc.spec.model import Call, Each, Prompt, Python, Run, Task, Text

_SKIPPED = Outcome(StepResult(skipped=True))


async def run_task(task: Task, scope: Scope, plan: Plan | None, place: Place) -> Outcome:
    """Follows the plan where it is final, and compiles the rest as it is reached."""
    if plan and plan.action == "fail":
        raise InputError(plan.text)
    if plan and plan.action == "skip":
        for note in plan.notes:
            place.note(note)
        return _SKIPPED
    scope = scope.enter(task)
    outcome = Outcome(StepResult())
    for index in range(len(task.steps) + 1):
        if task.condition and index == task.condition_after and not holds(task, scope, place.note):
            return _SKIPPED
        if index < len(task.steps):
            step = task.steps[index]
            own = plan and plan.steps[index]
            if own and own.action == "skip":
                outcome = await run_task(step, scope, own, place)
            else:
                with place.span("step", step.id) as (inside, _):
                    outcome = await run_task(step, scope.for_step(), own, inside)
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

            text = await place.outside(
                "run", {"argv": list(plan.argv)}, lambda: run_command(plan.argv, place.workspace.root)
            )
            return _from_outside(text, f"the output of {plan.argv[0]}", place, parse=True)
        case Python():
            from promptc.executor.functions import call_python

            given = arguments_of(task, Rendering(scope)) if plan.live is None else plan.live
            earlier = len(place.shown)
            value = await place.outside(f"python {plan.text}", given, lambda: call_python(action, given, scope, place))
            outcome = _from_outside(value, f"the result of {action.function}", place)
            if isinstance(value, str) and outcome.result.text != value:
                place.shown[earlier:] = [replace(file, whole=False) for file in place.shown[earlier:]]
            if not scope.in_tool:
                merge_seen(place.run.seen, place.shown[earlier:])
            return outcome
        case Call():
            callee, inner = enter_call(action, task, Rendering(scope))
            return await run_task(callee.task, inner, plan.items[0], place)
    assert isinstance(action, Each)
    return await _run_each(action, task, scope, plan, place)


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
        return _SKIPPED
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
    structured = action.task.schema is not None or (bool(kept) and all(result.data is not None for result in kept))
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
