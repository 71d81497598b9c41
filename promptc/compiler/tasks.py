"""Compiles a task: its condition, its steps and its action."""

from collections.abc import Callable, Mapping
from typing import Any

from promptc.compiler.prompt import compile_prompt
from promptc.compiler.render import UndefinedVariablesError, evaluate, missing_variables, render_text
from promptc.compiler.results import Placeholder, Skip, StepResult
from promptc.compiler.scope import Scope
from promptc.compiler.state import Rendering
from promptc.compiler.toolset import inline_tool, tool_scope
from promptc.compiler.variables import bind_spec, fit_arguments
from promptc.errors import InputError
from promptc.plan import Plan
from promptc.spec.flow import tool_uses, write_uses
from promptc.spec.model import Call, Each, NameUse, Prompt, Python, Run, Spec, Task, Text
from promptc.workspace import File

MAX_CALL_DEPTH = 16
_ACTION_NAMES = {Prompt: "prompt", Text: "text", Run: "run", Python: "python", Call: "call", Each: "each"}


def compile_task(task: Task, scope: Scope, /, **fields: Any) -> Plan:
    """`fields` are more fields of the Plan. `notes` adds to the action's own."""
    fields.setdefault("id", task.id)
    scope = scope.enter(task)
    steps: list[Plan] = []
    notes: list[str] = list(fields.pop("notes", ()))
    for index in range(len(task.steps) + 1):
        if task.condition and index == task.condition_after:
            if _waits(task.condition.uses, scope):
                scope = scope._replace(unsettled=True)
            elif (reason := skip_reason(task, scope, notes.append)) is not None:
                return Plan(action="skip", text=reason, notes=tuple(dict.fromkeys(notes)), **fields)
        if index < len(task.steps):
            step = task.steps[index]
            steps.append(compile_task(step, scope.for_step()))
            known = _known_result(steps[-1])
            scope = scope.with_value(step.id, Placeholder(step.id) if known is None else known)._replace(
                awaited=scope.awaited | {step.id} if known is None else scope.awaited - {step.id},
                unsettled=scope.unsettled or _may_change_files(steps[-1]),
            )
    if task.write or task.tools:
        _require_later_variables(task, scope)
    action = _preview(task, scope) if _waits(task.action_uses, scope) else compile_action(task, scope)
    if notes:
        fields["notes"] = tuple(dict.fromkeys((*notes, *action.get("notes", ()))))
    return Plan(steps=tuple(steps), writes=task.write is not None, **(action | fields))


def skip_reason(task: Task, scope: Scope, on_note: Callable[[str], None]) -> str | None:
    """None if the task's condition holds. Otherwise what it gave to `skip`, which may be nothing."""
    rendering = Rendering(scope)
    value = evaluate(task.condition, rendering)
    for note in rendering.notes:
        on_note(note)
    return None if value else value.reason if isinstance(value, Skip) else ""


def _require_later_variables(task: Task, scope: Scope) -> None:
    """A tool or a `write` is rendered only once a model has been paid."""
    uses = write_uses(task)
    for tool in task.tools:
        if isinstance(tool, Task) and (tool.parameters is not None or not isinstance(tool.action, Call | Python)):
            uses |= tool_uses(tool)
    if faults := missing_variables(uses, scope.variables):
        raise UndefinedVariablesError(faults)


def _known_result(plan: Plan) -> StepResult | None:
    """The result of a step that needs neither a model nor a program, so that later steps can be shown in full."""
    if plan.pending:
        return None
    match plan.action:
        case "skip":
            return StepResult(skipped=True)
        case "text":
            return StepResult.of_text(plan.text)
        case "call" | "steps":
            return _known_result((plan.items or plan.steps)[-1]) if plan.items or plan.steps else None
    return None


def compile_action(task: Task, scope: Scope) -> dict[str, Any]:
    """The fields of the task's Plan that its action decides."""
    action = task.action
    if isinstance(action, Prompt):
        if task.schema_from:
            from promptc.compiler.schemas import with_schema

            task = with_schema(task, Rendering(scope))
        return compile_prompt(action, task, scope)
    rendering = Rendering(scope)
    fields: dict[str, Any] = {"action": _ACTION_NAMES.get(type(action), "steps")}
    match action:
        case Text(template):
            fields["text"] = text = render_text(template, rendering)
            # What a task writes back is its author's own doing, however it changed the file's text.
            fields["seen"] = (*rendering.laid_out, *rendering.seen(None if task.write else [text]))
        case Run(argv):
            fields["argv"] = tuple(render_text(item, rendering) for item in argv)
        case Python(target):
            fields |= {"text": target.id, "live": arguments_of(task, rendering)}
        case Call(target):
            callee, inner = enter_call(action, task, rendering)
            fields |= {"text": target.id, "items": (compile_task(callee, inner),)}
        case Each():
            items = items_of(action, task, rendering)
            fields |= {"live": items, "items": _compile_items(action.task, items, scope)}
    return fields | {"notes": tuple(rendering.notes)}


def arguments_of(task: Task, rendering: Rendering) -> dict[str, Any]:
    passed = rendering.scope.arguments if task.arguments is None or task.parameters is None else {}
    return {**passed, **evaluate(dict(task.arguments or {}), rendering)}


def enter_call(action: Call, task: Task, rendering: Rendering) -> tuple[Task, Scope]:
    scope, target = rendering.scope, action.target
    try:
        if action.tool:
            tool = inline_tool(action.tool, scope.spec, scope.project)
            given = {name: value for name, value in arguments_of(task, rendering).items() if name in tool.parameters}
            return tool.task, tool_scope(tool, scope, fit_arguments(tool.parameters, given))
        callee = scope.project.library.get(target.id, "spec or tool", target.position)
        return callee.task, enter_spec(callee, arguments_of(task, rendering), scope)
    except UndefinedVariablesError:
        raise
    except InputError as error:
        raise InputError(error.faults_at(target.position)) from None


def enter_spec(callee: Spec, arguments: Mapping[str, Any], scope: Scope) -> Scope:
    """The scope of a spec that another one calls. It gets the caller's model and files, and none of its variables."""
    if len(scope.callers) >= MAX_CALL_DEPTH:
        raise InputError(f"specs call each other more than {MAX_CALL_DEPTH} deep")
    given = dict(arguments)
    if "files" in given and "files" not in (callee.task.parameters or ()):
        scope = scope._replace(files=_as_files(given.pop("files"), scope), files_named=True)
    bound = bind_spec(callee, given, {})
    return scope._replace(
        spec=callee,
        variables=bound.variables,
        arguments=bound.arguments,
        callers=(*scope.callers, scope.spec.id),
        awaited=frozenset(),
    )


def items_of(action: Each, task: Task, rendering: Rendering) -> list[Any]:
    items = evaluate(action.items, rendering)
    if isinstance(items, Mapping):
        return [{"key": key, "value": value} for key, value in items.items()]
    if isinstance(items, str) or not hasattr(items, "__iter__"):
        kind = "text" if isinstance(items, str) else "nothing" if items is None else "one value"
        raise InputError(f"'each' must give a list, not {kind}", action.items.position(1))
    return items if isinstance(items, Skip) else list(items)


def item_label(item: Any, index: int) -> str:
    """What messages call an item of `each`."""
    if path := getattr(item, "path", None):
        place = getattr(item, "line", None) or getattr(item, "number", None)
        return f"{path}:{place}" if place else str(path)
    if isinstance(item, Mapping) and type(number := item.get("number")) is int:
        return f"#{number}"
    short = isinstance(item, str) and 0 < len(item) <= 40 and item.isprintable()
    return item if short else f"item {index + 1}"


def _compile_items(task: Task, items: list[Any], scope: Scope) -> tuple[Plan, ...]:
    plans, errors = [], []
    for index, item in enumerate(items):
        label = item_label(item, index)
        try:
            plans.append(compile_task(task, scope.with_value("item", item), id=label))
        except UndefinedVariablesError:
            raise
        except InputError as error:
            errors.append(error)
            plans.append(Plan(label, "fail", text=str(error)))
    if errors and len(errors) == len(items):
        raise errors[0]
    return tuple(plans)


def _as_files(value: Any, scope: Scope) -> list[File]:
    files: list[File] = []
    for item in value if isinstance(value, list) else [value]:
        files += scope.project.workspace.glob(item) if isinstance(item, str) else [item]
    return files


def _waits(uses: Mapping[str, NameUse], scope: Scope) -> bool:
    return scope.unsettled or (bool(scope.awaited) and ("*" in uses or not scope.awaited.isdisjoint(uses)))


def _may_change_files(plan: Plan) -> bool:
    return any(
        task.action in ("run", "python") or task.servers or (task.request and task.request.tools) or task.pending
        for task in plan.walk()
    )


def _preview(task: Task, scope: Scope) -> dict[str, Any]:
    """The action with placeholders. A fault now may be gone once the steps have run, so it is only shown."""
    try:
        fields = compile_action(task, scope)
    except UndefinedVariablesError:
        raise
    except InputError as error:
        name = _ACTION_NAMES.get(type(task.action), "steps")
        fields = {"action": name, "notes": (f"cannot be shown before its steps have run: {error.faults[0].message}",)}
    return fields | {"pending": True, "live": None}
