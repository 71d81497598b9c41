"""What the word under the cursor stands for: its documentation, and where it is defined."""

import re
from dataclasses import dataclass
from pathlib import Path

from lsprotocol import types

from promptc.compiler.scope import Project
from promptc.compiler.tokens import count_request, count_text
from promptc.compiler.toolset import resolve_tools
from promptc.documents.reader import read_source
from promptc.errors import InputError, Position
from promptc.models.aliases import resolve_model
from promptc.servers.lsp.buffer import Buffer
from promptc.servers.lsp.cursor import Cursor, find_cursor
from promptc.servers.lsp.keys import is_task, keys_at, task_key
from promptc.servers.lsp.names import names_at
from promptc.spec.fragments import MAX_SPEC_BYTES
from promptc.spec.model import Prompt, Reference, Template, Text
from promptc.spec.signatures import read_signature

_ENCODING = "o200k_base"
_SHOWN = 1500
_INCLUDE = re.compile(r"\{%[-+]?\s*(?:include|import|from|extends)\s+\\?[\"']([^\"'\\\n]+)|\$\{file:([^}\n]+)")
_START = types.Range(types.Position(0, 0), types.Position(0, 0))


@dataclass(frozen=True)
class Symbol:
    doc: str
    path: Path | None = None
    place: types.Range | None = None

    @property
    def location(self) -> types.Location | None:
        return types.Location(self.path.as_uri(), self.place or _START) if self.path else None


def symbol_at(buffer: Buffer, position: types.Position, project: Project) -> Symbol | None:
    cursor = find_cursor(buffer.text, buffer.offset(position))
    try:
        if cursor is None:
            return None
        return _key(cursor, buffer) if cursor.on_key else _value(cursor, buffer, project)
    except InputError:
        # The diagnostics already say what is wrong with it.
        return None


def _key(cursor: Cursor, buffer: Buffer) -> Symbol | None:
    doc = keys_at(cursor, cursor.pointer[:-1]).get(cursor.key)
    if not doc or buffer.path.suffix.lower() == ".prompty":
        return None
    value = cursor.at(cursor.pointer)
    if isinstance(value, str) and cursor.key in ("prompt", "text", "content"):
        doc += f"\n\n{_tokens(value)} as written"
    return Symbol(f"**{cursor.key}**\n\n{doc}")


def _value(cursor: Cursor, buffer: Buffer, project: Project) -> Symbol | None:
    for named in _INCLUDE.finditer(buffer.text, cursor.span.start, cursor.span.end):
        if named.start() <= cursor.offset <= named.end():
            path = project.workspace.resolve(named[1] or named[2], buffer.path.parent)
            source = read_source(path, project.workspace.relative(path), MAX_SPEC_BYTES)
            return Symbol(f"`{source.path}`\n\n{_tokens(source.text)} as written", path)
    if cursor.code is not None:
        return _variable(cursor, buffer)
    key, value = task_key(cursor), str(cursor.at(cursor.pointer))
    if key == "model":
        found = resolve_model(value, project.settings)
        return Symbol(project.settings.scrub(f"`{found.model or value}`: {found.why}"))
    if key == "python":
        return _function(value, buffer, project)
    if key in ("tools", "call") or (key == "system" and re.fullmatch(r"system(\.\S+)?", value)):
        return _spec(value, key, project)
    if key == "tests":
        path = project.workspace.resolve(value, buffer.path.parent)
        return Symbol(f"`{project.workspace.relative(path)}`", path) if path.is_file() else None
    if cursor.pointer == ("prompt",) and "prompt" not in (cursor.at(()) if is_task(cursor, ()) else ()):
        line = buffer.text[cursor.span.start : cursor.offset]
        # A body has no key to point at, so its first line speaks for it.
        return None if "\n" in line else Symbol(f"{_tokens(buffer.text[cursor.span.start :])} as written")
    return None


def _variable(cursor: Cursor, buffer: Buffer) -> Symbol | None:
    start = buffer.text.rfind("\n", 0, cursor.offset) + 1
    for word in re.compile(r"(\w+)(?:\.\w+)*").finditer(buffer.text, start):
        if word.end() >= cursor.offset:
            name = names_at(cursor).get(word[1]) if word.start() <= cursor.offset else None
            if name and name.span:
                return Symbol(name.doc, buffer.path, buffer.range(name.span.start, name.span.end))
            return Symbol(name.doc) if name else None
    return None


def _spec(name: str, key: str, project: Project) -> Symbol:
    path = project.library.locate(name)
    try:
        spec = project.library.get(name)
        tools = resolve_tools([(Reference(name, Position("")), spec)], project)[0]
    except InputError as error:
        return Symbol(f"**{name}** has a fault: {error.faults[0].message}", path)
    parts = [f"**{name}**", spec.task.description or spec.title]
    if key == "system":
        action = spec.task.action
        body = action.template if isinstance(action, Text) else action.body if isinstance(action, Prompt) else None
        if isinstance(body, Template):
            parts += [f"````text\n{body.text[:_SHOWN].strip()}\n````", f"{_tokens(body.text)} as written"]
        if named := [f"`{tool.id}`" for tool in spec.task.tools if isinstance(tool, Reference)]:
            parts.append(f"Adds the tools {', '.join(named)}.")
    else:
        (tool,) = tools.values()
        parts += [
            f"- `{each.name}`{'' if each.required else ' (optional)'} {each.schema.get('description', '')}".rstrip()
            for each in tool.parameters.values()
        ]
        if key == "tools":
            cost = count_request([], [tool.schema], None, _ENCODING) - count_request([], (), None, _ENCODING)
            parts.append(f"{cost:,} tokens in each request")
    return Symbol("\n\n".join(filter(None, parts)), path)


def _function(target: str, buffer: Buffer, project: Project) -> Symbol:
    module, _, function = target.rpartition(":")
    path = project.workspace.resolve(module, buffer.path.parent)
    source = read_source(path, project.workspace.relative(path), MAX_SPEC_BYTES)
    signature = read_signature(source, function)
    doc = f"`{function}({', '.join(signature.parameters.get('properties', ()))})`\n\n{signature.description}"
    found = list(re.finditer(rf"^(?:async\s+)?def\s+({re.escape(function)})\b", source.text, re.MULTILINE))
    return Symbol(doc, path, Buffer.of(path, source.text, buffer.codec).range(*found[-1].span(1)) if found else None)


def _tokens(text: str) -> str:
    return f"{count_text(text, _ENCODING):,} tokens"
