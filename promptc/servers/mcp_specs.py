"""The workspace's specs as MCP tools and prompts, and their plans and results as MCP content."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from mcp import types

from promptc.answers.data import schema_instructions
from promptc.compiler.program import Program
from promptc.compiler.results import to_json
from promptc.compiler.scope import Project
from promptc.errors import InputError, suggest
from promptc.executor.result import Result
from promptc.plan import Plan
from promptc.request import Message
from promptc.servers.spec_calls import FILES_SCHEMA, compile_call, result_json, takes_files
from promptc.spec.model import Parameter
from promptc.spec.parameters import object_schema

_FILES = Parameter("files", FILES_SCHEMA | {"description": "Files, folders or globs in the workspace."}, False)
_DATA_URL = re.compile(r"data:([^;,]+);base64,(.*)", re.DOTALL)


def spec_names(project: Project) -> dict[str, str]:
    """Each spec's id, by its name in MCP, which allows fewer characters than a file's name does."""
    ids = sorted(name for name in project.library.own_paths if name != "system" and not name.startswith("system."))
    names = {name: name for name in ids if _allowed(name) == name}
    for spec_id in ids:
        name = _allowed(spec_id)
        while names.setdefault(name, spec_id) != spec_id:
            name += "_"
    return names


def _allowed(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_.-]", "_", name)[:120]


def find_program(name: str, project: Project) -> Program:
    names = spec_names(project)
    if name not in names:
        raise InputError(f"unknown spec '{name}'", hint=suggest(name, names))
    return Program.load(names[name], project)


def as_tool(name: str, program: Program) -> types.Tool:
    typed = {key: replace(one, schema=_typed(one.schema)) for key, one in _arguments(program).items()}
    title = program.spec.title or None
    return types.Tool(name=name, title=title, description=_description(program), input_schema=object_schema(typed))


def as_prompt(name: str, program: Program) -> types.Prompt:
    arguments = [
        types.PromptArgument(name=key, description=one.schema.get("description"), required=one.required)
        for key, one in _arguments(program).items()
    ]
    title = program.spec.title or None
    return types.Prompt(name=name, title=title, description=_description(program), arguments=arguments)


def compile_arguments(program: Program, arguments: Mapping[str, Any], model: str | None) -> Plan:
    variables = dict(arguments)
    files = None if "files" in program.parameters else variables.pop("files", None)
    return compile_call(program, variables, files, model)


def without_blanks(program: Program, arguments: Mapping[str, str]) -> dict[str, str]:
    """A client sends an optional field that the user skipped as empty text."""
    required = {name for name, parameter in program.parameters.items() if parameter.required}
    return {name: value for name, value in arguments.items() if value or name in required}


def prompt_messages(name: str, plan: Plan, arguments: Mapping[str, str]) -> list[types.PromptMessage]:
    """The spec's request. Where getting to it means running something, a message that asks for the tool instead."""
    while plan.action == "call" and plan.items and not plan.steps:
        plan = plan.items[0]
    messages: list[Message]
    if plan.action == "skip":
        raise InputError(f"{name} is skipped: its condition is false")
    if plan.steps or plan.action not in ("prompt", "text") or any(text.required for text in plan.screened):
        messages = [{"role": "user", "content": f"Call the tool {name} with these arguments: {to_json(arguments)}"}]
    elif plan.request is None:
        messages = [{"role": "user", "content": plan.text}]
    else:
        messages = list(plan.request.messages)
        if plan.request.schema is not None:
            messages.append({"role": "user", "content": schema_instructions(plan.request.schema)})
    # MCP has no other roles than these two.
    return [
        types.PromptMessage(role="assistant" if message["role"] == "assistant" else "user", content=content)
        for message in messages
        for content in _contents(message)
    ]


def tool_result(result: Result, notes: list[str], error: str = "") -> types.CallToolResult:
    whole: dict[str, Any] = result_json(result) | {"notes": notes}
    texts = [error, "Skipped: the spec's condition is false." if result.finish_reason == "skipped" else result.text]
    if whole["edits"]:
        texts.append("These edits are proposed, and not applied:\n" + "".join(edit["diff"] for edit in whole["edits"]))
    content: list[types.ContentBlock] = [types.TextContent(text=text) for text in texts if text]
    return types.CallToolResult(content=content, structured_content=whole, is_error=bool(error))


def _arguments(program: Program) -> dict[str, Parameter]:
    return program.parameters | ({"files": _FILES} if takes_files(program) else {})


def _typed(schema: Mapping[str, Any]) -> Mapping[str, Any]:
    """Some clients refuse a property with no type, or a list that says nothing of its items."""
    return {"items": {}, **schema} if schema.get("type") == "array" else schema or {"type": "string"}


def _description(program: Program) -> str:
    return program.spec.task.description or program.spec.title or f"Runs the spec {program.id}."


def _contents(message: Message) -> Iterator[types.ContentBlock]:
    content = message.get("content") or []
    parts: list[Any] = [{"text": content}] if isinstance(content, str) else content
    for part in parts:
        if "text" in part:
            yield types.TextContent(text=part["text"])
        elif audio := part.get("input_audio"):
            yield types.AudioContent(data=audio["data"], mime_type=f"audio/{audio['format']}".replace("mp3", "mpeg"))
        else:
            inner = part.get("image_url") or part["file"]
            url = inner.get("url") or inner.get("file_data") or inner.get("file_id", "")
            if not (embedded := _DATA_URL.fullmatch(url)):
                yield types.TextContent(text=url)
            elif embedded[1].startswith("image/"):
                yield types.ImageContent(data=embedded[2], mime_type=embedded[1])
            else:
                blob = types.BlobResourceContents(uri="promptc:attachment", mime_type=embedded[1], blob=embedded[2])
                yield types.EmbeddedResource(resource=blob)
    for call in message.get("tool_calls", ()):
        yield types.TextContent(text=f"Calling {call['function']['name']} with {call['function']['arguments']}")
