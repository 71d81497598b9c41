"""Resolves a task's `tools` to what the model is told and what runs. Nothing is imported or started."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from promptc.compiler.scope import Project, Scope
from promptc.compiler.variables import as_variables, defaults, spec_parameters
from promptc.documents.reader import read_source
from promptc.errors import Fault, InputError
from promptc.request import ToolSchema
from promptc.spec.fragments import MAX_SPEC_BYTES
from promptc.spec.model import Call, McpServer, OpenApiService, Parameter, Python, Reference, Spec, Task, ToolEntry
from promptc.spec.parameters import object_schema, parameters_of

Server = McpServer | OpenApiService


@dataclass(frozen=True)
class Tool:
    schema: ToolSchema
    parameters: Mapping[str, Parameter]
    task: Task
    spec: Spec
    """The spec that declares it."""

    @property
    def left_to_caller(self) -> bool:
        return self.task.action is None and not self.task.steps


def resolve_tools(entries: Iterable[tuple[ToolEntry, Spec]], project: Project) -> tuple[dict[str, Tool], list[Server]]:
    tools: dict[str, Tool] = {}
    servers: list[Server] = []
    faults: list[Fault] = []
    for entry, spec in entries:
        if isinstance(entry, McpServer | OpenApiService):
            servers.append(entry)
            continue
        try:
            tool = _from_spec(entry, project) if isinstance(entry, Reference) else inline_tool(entry, spec, project)
        except InputError as error:
            faults += error.faults
            continue
        if tools.setdefault(tool.schema.name, tool).task is not tool.task:
            faults.append(Fault(f"two tools are named '{tool.schema.name}'", entry.position))
    if faults:
        raise InputError(faults)
    return tools, servers


def tool_scope(tool: Tool, scope: Scope, arguments: Mapping[str, Any]) -> Scope:
    """The scope of a tool that a spec declares: its arguments, over that spec's variables."""
    around = scope.variables if tool.spec is scope.spec else defaults(tool.spec.task.parameters or {})
    given = defaults(tool.parameters) | dict(arguments)
    return scope._replace(spec=tool.spec, variables={**around, **as_variables(tool.parameters, given)}, arguments=given)


def python_file(action: Python, spec: Spec, project: Project) -> Path:
    path = (spec.path.parent / action.module).resolve()
    # A spec that the user names outside the workspace may still use the code beside it.
    return path if path.is_relative_to(spec.path.parent) else project.library.workspace.resolve(path)


def python_signature(action: Python, spec: Spec, project: Project) -> ToolSchema:
    from promptc.spec.signatures import read_signature

    try:
        path = python_file(action, spec, project)
        return read_signature(read_source(path, project.library.name(path), MAX_SPEC_BYTES), action.function)
    except InputError as error:
        at = action.target.position
        raise InputError(error.faults_at(at)) from None


def without_arguments(schema: ToolSchema, hidden: Iterable[str]) -> ToolSchema:
    """The tool without the arguments that the spec fills in itself."""
    if not (names := set(hidden)):
        return schema
    parameters: dict[str, Any] = dict(schema.parameters)
    parameters["properties"] = {k: v for k, v in parameters.get("properties", {}).items() if k not in names}
    parameters["required"] = [name for name in parameters.get("required", ()) if name not in names]
    return replace(schema, parameters=parameters)


def _from_spec(reference: Reference, project: Project) -> Tool:
    spec = project.library.get(reference.id, "tool", reference.position)
    parameters = spec_parameters(spec)
    name = re.sub(r"[^A-Za-z0-9_-]", "_", spec.id)[:64]
    return Tool(_schema(name, spec.task.description or spec.title, parameters, spec.task), parameters, spec.task, spec)


def inline_tool(task: Task, spec: Spec, project: Project) -> Tool:
    parameters, description = task.parameters, task.description
    if isinstance(task.action, Call) and not task.action.tool:
        callee = _from_spec(task.action.target, project)
        implied, description = callee.parameters, description or callee.schema.description
    elif isinstance(task.action, Python) and not task.action.built_in:
        signature = python_signature(task.action, spec, project)
        implied, description = parameters_of(signature.parameters), description or signature.description
    else:
        implied = {}
    if parameters is None:
        parameters = {name: value for name, value in implied.items() if name not in (task.arguments or ())}
    return Tool(_schema(task.id, description, parameters, task), parameters, task, spec)


def _schema(name: str, description: str, parameters: Mapping[str, Parameter], task: Task) -> ToolSchema:
    shown = {key: value if value.schema else replace(value, schema=_ANY) for key, value in parameters.items()}
    schema = (
        object_schema(shown) | dict(task.parameter_rules) | ({"additionalProperties": False} if task.strict else {})
    )
    return without_arguments(ToolSchema(name, description, schema, task.strict), task.bindings)


# Some providers refuse a property with no type.
_ANY = {"type": "string"}
