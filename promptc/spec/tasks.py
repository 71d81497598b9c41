"""Builds Tasks from a document that has passed the spec schema."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

from promptc.documents.document import Pointer
from promptc.errors import Fault, InputError
from promptc.request import Connection
from promptc.spec import model
from promptc.spec.flow import arrange
from promptc.spec.messages import read_messages
from promptc.spec.model import McpServer, OpenApiService, Reference, Task, Template
from promptc.spec.parameters import SchemaReader
from promptc.spec.templates import TemplateReader, uses_in

Place = Literal["spec", "step", "tool"]

ACTIONS = ("prompt", "messages", "text", "run", "python", "call")
MODEL_OPTIONS = (
    *("temperature", "topP", "topK", "maxTokens", "seed", "stop", "reasoningEffort", "frequencyPenalty"),
    *("presencePenalty", "toolChoice", "parallelToolCalls", "responseFormat", "extraBody"),
)
_ONLY_IN: dict[str, tuple[Place, ...]] = {
    "id": ("step",),
    "name": ("tool",),
    "bindings": ("tool",),
    "strict": ("tool",),
    "parameters": ("spec", "tool"),
    **dict.fromkeys(("tests", "sample", "template", "group", "checkTypes"), ("spec",)),
}
_SYSTEM_ID = re.compile(r"system(\.[\w.-]+)?")


class TaskReader:
    def __init__(self, templates: TemplateReader, resolve: Callable[[str], Path], intact: bool) -> None:
        """`intact` is false when faulty keys were dropped, so that a missing key is not a fault of its own."""
        self.templates = templates
        self.document = templates.document
        self.faults = templates.faults
        self.schemas = SchemaReader(self.document, self.faults, self.document.data.get("checkTypes", True))
        self.resolve = resolve
        self.intact = intact

    def task(self, data: dict[str, Any], at: Pointer, place: Place, name: str) -> Task:
        self.check_keys(data, at, place, name)

        def read(key: str, reader: Callable[[Any, Pointer], Any]) -> Any:
            return reader(data[key], (*at, key)) if key in data else None

        action = self.action(data, at)
        system = read("system", self.system)
        arguments = read("with", self.templates.value)
        schema_from = read("schema", self.templates.expression) if isinstance(data.get("schema"), str) else None
        task = Task(
            id=name,
            position=self.document.position(at),
            action=action,
            description=data.get("description", "").strip(),
            model=read("model", self.reference),
            options={key: data[key] for key in (*MODEL_OPTIONS, "unsupported") if key in data},
            connection=read("connection", _connection),
            api=data.get("api", "chat"),
            system=system,
            parameters=read("parameters", lambda value, here: self.schemas.parameters(value, here, place == "spec")),
            parameter_rules=read("parameters", self.schemas.rules) or {},
            files=read("files", _strings) or (),
            tools=tuple(self.tool(*entry) for entry in _entries(data.get("tools", []), (*at, "tools"))),
            bindings=data.get("bindings", {}),
            strict=data.get("strict", False),
            native_only=data.get("nativeOnly", False),
            flex_tokens=data.get("flexTokens"),
            schema=None if schema_from else read("schema", self.schemas.answer),
            schema_from=schema_from,
            edits=read("edits", _strings),
            file_schemas=read("fileSchemas", self.file_schemas),
            arguments=arguments,
            steps=read("steps", self.steps) or (),
            condition=read("if", self.templates.expression),
            write=read("write", self.write),
            action_uses=uses_in(system, _action_templates(action), arguments, schema_from),
        )
        each = self.templates.value if isinstance(data.get("each"), list) else self.templates.expression
        return arrange(task, read("each", each))

    def check_keys(self, data: dict[str, Any], at: Pointer, place: Place, name: str) -> None:
        def fault(message: str, key: str, hint: str = "") -> None:
            self.faults.append(Fault(message, self.document.key_position((*at, key)), hint))

        for key in data.keys() & _ONLY_IN.keys():
            if place not in _ONLY_IN[key]:
                hint = "a spec's id is its file name; use 'title'" if place == "spec" and key in ("id", "name") else ""
                fault(f"'{key}' belongs in a {' or '.join(_ONLY_IN[key])}, not in a {place}", key, hint)
        actions = [key for key in data if key in ACTIONS]
        for extra in actions[1:]:
            fault(f"a task has one action, but this has '{actions[0]}' and '{extra}'", extra, "use 'steps' for more")
        if not self.intact:
            return
        if "with" in data and "call" not in data and "python" not in data:
            fault("'with' goes with 'call' or 'python'", "with")
        optional = place == "tool" or (place == "spec" and _SYSTEM_ID.fullmatch(name))
        if not actions and "steps" not in data and not optional:
            fault(f"this {place} has no action", "", f"add one of: {', '.join(ACTIONS)}")
        if not name:
            fault("a step needs an 'id'" if place == "step" else "a tool needs a 'name'", "")

    def action(self, data: dict[str, Any], at: Pointer) -> model.Action | None:
        key = next((key for key in data if key in ACTIONS), None)
        if key is None:
            return None
        value, here = data[key], (*at, key)
        match key:
            case "prompt":
                return model.Prompt(self.templates.text(value, here))
            case "messages":
                return model.Prompt(read_messages(value, here, self.templates))
            case "text":
                return model.Text(self.templates.text(value, here))
            case "run":
                return model.Run(self.templates.argv(value, here))
            case "python":
                return model.Python(self.reference(value, here))
        return model.Call(self.reference(value, here))

    def reference(self, value: str, at: Pointer) -> Reference:
        return Reference(value, self.document.position(at))

    def system(self, value: Any, at: Pointer) -> tuple[Reference | Template, ...]:
        unique = dict(_entries(value, at))
        return tuple(
            self.reference(entry.strip(), here)
            if _SYSTEM_ID.fullmatch(entry.strip())
            else self.templates.text(entry, here)
            for entry, here in unique.items()
        )

    def file_schemas(self, value: dict[str, Any], at: Pointer) -> dict[str, Any]:
        return {glob: self.schemas.schema(schema, (*at, glob)) for glob, schema in value.items()}

    def steps(self, items: list[dict[str, Any]], at: Pointer) -> tuple[Task, ...]:
        steps: list[Task] = []
        for item, here in _entries(items, at):
            step = self.task(item, here, "step", item.get("id", ""))
            if step.id and any(step.id == earlier.id for earlier in steps):
                self.faults.append(Fault(f"two steps have the id '{step.id}'", self.document.position((*here, "id"))))
            steps.append(step)
        return tuple(steps)

    def write(self, value: dict[str, Any], at: Pointer) -> model.Write:
        text = self.templates.value(value["text"], (*at, "text")) if "text" in value else None
        check = self.templates.argv(value.get("check", []), (*at, "check"))
        return model.Write(self.templates.value(value["to"], (*at, "to")), text, check)

    def tool(self, value: Any, at: Pointer) -> model.ToolEntry:
        if isinstance(value, str):
            return self.reference(value, at)
        allowed = tuple(value["allowed"]) if "allowed" in value else None
        common: dict[str, Any] = {"allowed": allowed, "bindings": value.get("bindings", {})}
        if "mcp" in value:
            server = value["mcp"]
            if ("command" in server) == ("url" in server):
                self.faults.append(Fault("'mcp' needs either 'command' or 'url'", self.document.position((*at, "mcp"))))
            fields = server | {"args": tuple(server.get("args", ()))}
            return McpServer(value.get("name", "mcp"), **fields, **common)
        if "openapi" in value:
            service = value["openapi"]
            located = self.locate(service["specification"], (*at, "openapi", "specification"))
            return OpenApiService(
                value.get("name", "openapi"), located, service.get("url"), service.get("apiKey"), **common
            )
        implied = value.get("python", "").rpartition(":")[2] or re.sub(r"[^\w-]", "_", value.get("call", ""))
        return self.task(value, at, "tool", value.get("name", implied))

    def locate(self, name: str, at: Pointer) -> Path | str:
        try:
            return name if "://" in name else self.resolve(name)
        except InputError as error:
            self.faults.append(Fault(error.faults[0].message, self.document.position(at)))
            return name


def _entries(value: Any, at: Pointer) -> list[tuple[Any, Pointer]]:
    """The entries of a key that takes one entry or a list."""
    return [(item, (*at, index)) for index, item in enumerate(value)] if isinstance(value, list) else [(value, at)]


def _strings(value: Any, at: Pointer) -> tuple[str, ...]:
    return tuple(item for item, _ in _entries(value, at))


def _connection(value: dict[str, Any], _: Pointer) -> Connection:
    return Connection(value.get("kind", "key"), *map(value.get, ("endpoint", "apiKey", "apiVersion", "organization")))


def _action_templates(action: model.Action | None) -> Any:
    match action:
        case model.Prompt(body):
            return body if isinstance(body, Template) else [message.content for message in body]
        case model.Text(template):
            return template
        case model.Run(argv):
            return argv
    return None
