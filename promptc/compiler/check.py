"""Finds the faults that involve more than one file: unknown ids, aliases, Python functions and circles of calls."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from promptc.compiler.scope import Project
from promptc.compiler.toolset import inline_tool, python_signature, resolve_tools
from promptc.compiler.variables import spec_parameters
from promptc.errors import Fault, InputError, Position, Source, suggest
from promptc.models.aliases import resolve_model
from promptc.spec.model import Call, Each, Python, Reference, Spec, Task


def load_spec(path: Path, project: Project, source: Source | None = None) -> Spec:
    """Reads a spec, or the given text in its place, and raises all its faults at once."""
    faults: list[Fault] = []
    try:
        spec = project.library.read(path, faults, source)
    except InputError as error:
        raise InputError([*faults, *error.faults]) from None
    faults += _Linker(project).spec_faults(spec, ())
    if faults:
        own = spec.document.source.path
        raise InputError(sorted(faults, key=lambda fault: _order(fault.position, own)))
    return spec


def _order(position: Position | None, own: str) -> tuple[bool, str, int, int]:
    return (position.path != own, position.path, position.line, position.column) if position else (True, "", 0, 0)


def _unknown_arguments(task: Task, target: Reference, known: Collection[str]) -> Iterator[Fault]:
    for name in task.arguments or ():
        if name not in known:
            hint = suggest(name, known) or (f"it takes: {', '.join(known)}" if known else "")
            yield Fault(f"{target.id} takes no '{name}'", target.position, hint)


class _Linker:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.done: set[Path] = set()

    def spec_faults(self, spec: Spec, callers: tuple[Spec, ...]) -> Iterator[Fault]:
        if spec.path not in self.done:
            self.done.add(spec.path)
            yield from self.task_faults(spec.task, spec, (*callers, spec))

    def task_faults(self, task: Task, spec: Spec, chain: tuple[Spec, ...]) -> Iterator[Fault]:
        """`chain` holds the specs whose own calls lead to this task."""
        if task.model:
            try:
                resolve_model(task.model.id, self.project.settings)
            except InputError as error:
                yield from error.faults_at(task.model.position)
        for entry in task.system or ():
            if isinstance(entry, Reference):
                yield from self.reference_faults(entry, "system spec")
        try:
            resolve_tools([(tool, spec) for tool in task.tools], self.project)
        except InputError as error:
            yield from error.faults
        for tool in task.tools:
            # A model decides whether a tool runs, so a spec may offer itself without looping.
            if isinstance(tool, Task):
                yield from self.task_faults(tool, spec, ())
            elif isinstance(tool, Reference):
                yield from self.reference_faults(tool, "tool")
        for step in task.steps:
            yield from self.task_faults(step, spec, chain)
            yield from self.lacking_arguments(step, spec)
        yield from self.action_faults(task, spec, chain)

    def lacking_arguments(self, step: Task, spec: Spec) -> Iterator[Fault]:
        """A step's function gets only what is in `with`."""
        action = step.action.task.action if isinstance(step.action, Each) else step.action
        if isinstance(action, Python) and not action.built_in:
            # A function that cannot be read has been reported.
            with suppress(InputError):
                for name in python_signature(action, spec, self.project).parameters["required"]:
                    if name not in (step.arguments or ()):
                        yield Fault(f"{action.function} needs '{name}'", action.target.position, "give it in 'with'")

    def action_faults(self, task: Task, spec: Spec, chain: tuple[Spec, ...]) -> Iterator[Fault]:
        action = task.action
        try:
            if isinstance(action, Each):
                yield from self.task_faults(action.task, spec, chain)
            elif isinstance(action, Python) and not action.built_in:
                takes = python_signature(action, spec, self.project).parameters
                if not takes["additionalProperties"]:
                    yield from _unknown_arguments(task, action.target, takes["properties"])
            elif isinstance(action, Call) and action.tool:
                # A fault of the tool itself is reported where it is declared.
                with suppress(InputError):
                    tool = inline_tool(action.tool, spec, self.project)
                    yield from _unknown_arguments(task, action.target, tool.parameters)
            elif isinstance(action, Call):
                target = action.target
                callee = self.project.library.get(target.id, "spec or tool", target.position)
                if any(caller.path == callee.path for caller in chain):
                    circle = " -> ".join(link.id for link in (*chain, callee))
                    yield Fault(f"specs call each other in a circle: {circle}", target.position)
                if "*" not in callee.task.uses:
                    yield from _unknown_arguments(task, target, [*spec_parameters(callee), "files"])
                yield from self.spec_faults(callee, chain)
        except InputError as error:
            yield from error.faults

    def reference_faults(self, reference: Reference, kind: str) -> Iterator[Fault]:
        try:
            spec = self.project.library.get(reference.id, kind, reference.position)
        except InputError as error:
            yield from error.faults
        else:
            yield from self.spec_faults(spec, ())
