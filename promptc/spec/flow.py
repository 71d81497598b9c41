"""Orders a task's steps, `each` and `if` by the names they read, and finds references that cannot hold."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from promptc.errors import Fault, suggest
from promptc.spec.analysis import BUILT_IN_NAMES
from promptc.spec.model import Call, Each, NameUse, Task
from promptc.spec.templates import uses_in

RESULT_FIELDS = frozenset({"text", "data", "bare", "skipped", "item"})


def arrange(task: Task, each: Any) -> Task:
    """Places the condition as early as it can be known, and makes `each` an action around the rest of the task.

    Steps run once, up to the first that reads `item`. From there on they run for each item.
    """
    if own := {tool.id: tool for tool in task.tools if isinstance(tool, Task) and (tool.action or tool.steps)}:
        task = _link(task, own)
    if each is None:
        return _settle(task)
    shared = next((n for n, step in enumerate(task.steps) if "item" in step.uses), len(task.steps))
    if task.action is None:
        shared = min(shared, max(len(task.steps) - 1, 0))
    per_item = {"item", *(step.id for step in task.steps[shared:])}
    late = task.condition is not None and not per_item.isdisjoint(task.condition.uses)
    inherited: dict[str, Any] = {"model": None, "connection": None, "files": ()}
    inner = replace(task, steps=task.steps[shared:], condition=task.condition if late else None, **inherited)
    outer = replace(
        task,
        action=Each(each, _settle(inner)),
        steps=task.steps[:shared],
        condition=None if late else task.condition,
        write=None,
        tools=(),
        action_uses=uses_in(each),
    )
    return _settle(outer)


def _link(task: Task, tools: Mapping[str, Task]) -> Task:
    """Points the calls in a task and its steps to these tools. Calls inside tools are left, so none can circle."""
    action, uses = task.action, task.action_uses
    if isinstance(action, Each):
        action = replace(action, task=_link(action.task, tools))
    elif isinstance(action, Call) and action.tool is None and (tool := tools.get(action.target.id)):
        action, uses = replace(action, tool=tool), tool_uses(tool) | dict(uses)
    return _settle(replace(task, action=action, action_uses=uses, steps=tuple(_link(s, tools) for s in task.steps)))


def tool_uses(tool: Task) -> dict[str, NameUse]:
    """The names that a tool reads from the task around it."""
    return _without(tool.uses, *tool.parameters or ())


def write_uses(task: Task) -> dict[str, NameUse]:
    return _without(uses_in(task.write.to, task.write.text, task.write.check), "text", "data") if task.write else {}


def _settle(task: Task) -> Task:
    condition = uses_in(task.condition)
    after = max((n + 1 for n, step in enumerate(task.steps) if step.id in condition), default=0)
    own = _inner_uses(task) | dict(task.action_uses) | condition
    for step in reversed(task.steps):
        own = _without(own, step.id) | dict(step.uses)
    return replace(task, condition_after=after, uses=own)


def _inner_uses(task: Task) -> dict[str, NameUse]:
    uses = _without(task.action.task.uses, "item") if isinstance(task.action, Each) else {}
    uses |= write_uses(task)
    for tool in task.tools:
        if isinstance(tool, Task):
            uses |= tool_uses(tool)
    return uses


def _without(uses: Mapping[str, NameUse], *names: str) -> dict[str, NameUse]:
    return {name: use for name, use in uses.items() if name not in names}


def step_faults(task: Task) -> Iterator[Fault]:
    """References from a whole spec to steps that do not exist, or have not run by then."""
    ids = list(_step_ids(task))
    for name, use in task.uses.items():
        if name in (task.parameters or ()) or name in BUILT_IN_NAMES:
            continue
        if name in ids:
            hint = "a step can read only the steps above it"
            yield Fault(f"step '{name}' has not run at this point", use.position, hint)
        elif ids and use.attribute in ("text", "data") and not use.guarded:
            hint = suggest(name, ids) or "give a step this id, or declare it in 'parameters'"
            yield Fault(f"unknown step '{name}'", use.position, hint)
    yield from _field_faults(task, frozenset())


def _field_faults(task: Task, earlier: frozenset[str]) -> Iterator[Fault]:
    """Otherwise a misspelt field would show only once its step had been paid for."""
    for step in task.steps:
        yield from _field_faults(step, earlier)
        earlier |= {step.id}
    for name, use in {**task.action_uses, **uses_in(task.condition), **write_uses(task)}.items():
        field = use.attribute
        if name in earlier and field and not use.guarded and field not in RESULT_FIELDS and not hasattr([], field):
            hint = suggest(field, RESULT_FIELDS) or f"it has {name}.text and {name}.data"
            yield Fault(f"the result of step '{name}' has no '{field}'", use.position, hint)
    if isinstance(task.action, Each):
        yield from _field_faults(task.action.task, earlier - {"item"})


def _step_ids(task: Task) -> Iterator[str]:
    for step in task.steps:
        yield step.id
        yield from _step_ids(step)
    if isinstance(task.action, Each):
        yield from _step_ids(task.action.task)
