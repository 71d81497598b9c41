"""The tools of one conversation: checks each call, runs it, and words its result for the model."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from promptc.answers.data import parse_json, schema_faults
from promptc.compiler.results import to_json
from promptc.compiler.scope import Scope
from promptc.compiler.setup import Setup
from promptc.compiler.tokens import cut_text
from promptc.compiler.toolset import Server, Tool, without_arguments
from promptc.errors import Fault, InputError, PromptcError, RunError, suggest
from promptc.executor.functions import call_function
from promptc.executor.options import HaltError
from promptc.executor.run import Place
from promptc.plan import SeenFile
from promptc.request import ToolCall, ToolSchema
from promptc.spec.model import McpServer, Prompt, Python
from promptc.workspace.secrets import redact

DEFAULT_TIMEOUT = 120
DEFAULT_RESULT_TOKENS = 16_000

Invoke = Callable[[dict[str, Any], Place], Awaitable[Any]]
RunTool = Callable[[Tool, Scope, dict[str, Any], Place], Awaitable[str]]


@dataclass(frozen=True)
class _Entry:
    schema: ToolSchema
    bindings: Mapping[str, str]
    invoke: Invoke | None
    """None for a tool that the caller answers."""
    timed: bool = True
    declared: bool = True


class Toolbox:
    def __init__(self, setup: Setup, scope: Scope, place: Place, run_tool: RunTool) -> None:
        self.scope = scope
        self.place = place
        self.encoding = setup.info.encoding
        cap: int = place.settings.option("toolResultTokens", DEFAULT_RESULT_TOKENS)
        self.cap = min(cap, setup.window // 2) if setup.window else cap
        self.entries: dict[str, _Entry] = {}
        for name, tool in setup.tools.items():
            invoke: Invoke | None = partial(run_tool, tool, scope)
            if tool.left_to_caller:
                function = place.run.options.functions.get(name)
                invoke = partial(_call_bound, function) if function else None
            self.entries[name] = _Entry(tool.schema, tool.task.bindings, invoke, not _limits_itself(tool))

    async def connect(self, server: Server) -> list[ToolSchema]:
        """Adds a server's tools, and gives their schemas."""
        from promptc.tools.remote import tool_name

        offered: dict[str, Callable[[dict[str, Any]], Awaitable[str]]] = {}

        async def list_tools() -> list[dict[str, Any]]:
            if isinstance(server, McpServer):
                from promptc.tools.mcp_client import mcp_tools

                tools = await mcp_tools(server, self.place)
            else:
                from promptc.tools.openapi import openapi_tools

                tools = await openapi_tools(server, self.place)
            offered.update({tool.schema.name: tool.call for tool in tools})
            return [vars(tool.schema) for tool in tools]

        async def invoke(name: str, arguments: dict[str, Any], place: Place) -> Any:
            async def call() -> str:
                if not offered:
                    await list_tools()
                return await offered[name](arguments)

            return await place.outside(f"server {server.name} {name}", arguments, call)

        listed = await self.place.outside(f"server {server.name}", {"after": list(self.entries)}, list_tools)
        schemas = {fields["name"]: ToolSchema(**fields) for fields in listed}
        allowed = list(schemas if server.allowed is None else map(tool_name, server.allowed))
        for name in allowed:
            if name not in schemas:
                raise InputError(f"the server '{server.name}' has no tool '{name}'", hint=suggest(name, schemas))
        added = []
        for name in allowed:
            if name in self.entries:
                raise InputError(f"two tools are named '{name}'", hint="choose a server's tools with 'allowed'")
            takes = schemas[name].parameters.get("properties", {})
            bindings = {argument: variable for argument, variable in server.bindings.items() if argument in takes}
            added.append(without_arguments(schemas[name], bindings))
            self.entries[name] = _Entry(added[-1], bindings, partial(invoke, name), declared=False)
        return added

    def for_caller(self, call: ToolCall) -> dict[str, Any] | None:
        """A sound call to a tool with no body, as data."""
        if call.name not in self.entries or self.entries[call.name].invoke:
            return None
        try:
            return {"id": call.id, "name": call.name, "arguments": self._arguments(call)}
        except RunError:
            return None

    async def answer(self, call: ToolCall) -> tuple[str, list[SeenFile]]:
        """What goes back to the model, and the files that it shows."""
        shown: list[SeenFile] = []
        effects: list[Any] = []
        with replace(self.place, shown=shown, effects=effects).span("tool", _label(call)) as (place, detail):
            detail["arguments"] = call.arguments
            try:
                text = await self._invoke(call, place)
                self.place.effects.extend(effects)
            except HaltError:
                raise
            except PromptcError as error:
                text, shown = "Error: " + "\n".join(map(_for_model, error.faults)), []
                detail["error"] = place.settings.scrub(error.faults[0].message)
            sent = cut_text(without_secrets(text, f"the result of {call.name}", place), self.cap, self.encoding)[0]
            detail["result"] = sent
        return sent or "(no output)", shown if sent == text else [replace(file, whole=False) for file in shown]

    async def _invoke(self, call: ToolCall, place: Place) -> str:
        arguments, entry = self._arguments(call), self.entries[call.name]
        seconds = place.settings.option("toolTimeout", DEFAULT_TIMEOUT) if entry.timed else None
        assert entry.invoke, "calls for the caller end the conversation"
        try:
            async with asyncio.timeout(seconds):
                value = await entry.invoke(arguments, place)
        except TimeoutError:
            raise RunError(f"{call.name} took longer than {seconds:g} seconds") from None
        return value if isinstance(value, str) else to_json(value)

    def _arguments(self, call: ToolCall) -> dict[str, Any]:
        if call.name not in self.entries:
            raise RunError(f"there is no tool '{call.name}'. The tools are: {', '.join(self.entries)}")
        entry = self.entries[call.name]
        schema = entry.schema.parameters
        try:
            given = parse_json(call.arguments) if call.arguments.strip() else {}
        except ValueError as error:
            raise RunError(f"the arguments are not valid JSON: {error}") from None
        if not isinstance(given, dict):
            raise RunError("the arguments must be a JSON object")
        # Models pass null for an optional argument that they mean to leave out.
        arguments = {
            name: value for name, value in given.items() if value is not None or name in schema.get("required", ())
        }
        faults = schema_faults(arguments, schema)
        if entry.declared:
            faults += [f"there is no argument '{name}'" for name in arguments if name not in schema["properties"]]
        if faults:
            raise RunError(f"the arguments do not fit {call.name}: {'; '.join(faults)}")
        for argument, variable in entry.bindings.items():
            if variable not in self.scope.variables:
                raise HaltError(f"{call.name} takes '{argument}' from the variable '{variable}', which has no value")
            arguments[argument] = self.scope.variables[variable]
        return arguments


def without_secrets(text: str, subject: str, place: Place) -> str:
    text = place.settings.scrub(text)
    if place.workspace.redact:
        text, lines = redact(text)
        if lines:
            place.note(f"a credential was redacted in {subject}, on line {', '.join(map(str, lines[:10]))}")
    return text


def _for_model(fault: Fault) -> str:
    """The source of a built-in tool says nothing about what was wrong with a call."""
    return str(replace(fault, position=None) if fault.position and fault.position.path.startswith("<") else fault)


async def _call_bound(function: Callable[..., Any], arguments: dict[str, Any], _: Place) -> Any:
    return await call_function(function, arguments)


def _limits_itself(tool: Tool) -> bool:
    """A model call has its own time-out, and so do the built-in tools whose first use installs or indexes."""
    action = tool.task.action
    slow_start = (
        isinstance(action, Python) and action.built_in and ("sandbox" in action.module or "retrieval" in action.module)
    )
    return isinstance(action, Prompt) or slow_start


def _label(call: ToolCall) -> str:
    try:
        values = list(parse_json(call.arguments).values())
    except (ValueError, AttributeError):
        values = []
    shown = " ".join((values[0] if len(values) == 1 and isinstance(values[0], str) else call.arguments).split())
    shown = shown if len(shown) <= 80 else shown[:79] + "…"
    if call.name.startswith("agent_"):
        return f"agent {call.name.removeprefix('agent_')}: {shown}"
    return f"{'read' if call.name == 'fs_read_file' else call.name} {shown}"
