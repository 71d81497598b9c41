"""Prompty's tools: OpenAI's own form in the first generation, and tools of a `kind` in the second."""

import os
import re
from pathlib import Path, PureWindowsPath
from typing import Any

from promptc.spec.parameters import is_schema, schema_error
from promptc.spec.prompty.fields import Field, texts
from promptc.spec.prompty.properties import object_of


def read_tools(collection: Field, folder: Path, unsupported: list[str]) -> list[Field]:
    tools = []
    for name, entry in collection.named():
        tool = entry.get("function") or entry
        name = tool.get("name").text or name
        kind = entry.get("kind", "type").word or "function"
        fields = _fields(kind, tool, folder) or f"is of kind '{entry.get('kind', 'type').text}'"
        # Only the name of a server's group of tools is never shown to the model.
        if kind in ("mcp", "openapi"):
            name = re.sub(r"[^A-Za-z0-9_-]", "_", name)[:64] or kind
        elif isinstance(fields, dict) and not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name):
            fields = "needs a name of up to 64 letters, digits, '_' and '-'"
        if isinstance(fields, str):
            unsupported.append(f"the tool '{name or kind}', which {fields}")
            continue
        bindings = {key: (field.get("input") or field).text for key, field in tool.get("bindings").named()}
        fields = {"name": tool.get("name").becomes(name), **texts(description=tool.get("description")), **fields}
        tools.append(entry.becomes(fields | ({"bindings": bindings} if bindings else {})))
    if collection.text:
        unsupported.append(f"the tools '{collection.text}', which are neither a list nor a file that exists")
    return tools


def _fields(kind: str, tool: Field, folder: Path) -> dict[str, Any] | str:
    """The tool as a spec writes it, or else why it cannot run. Empty for a kind that is not known."""
    if kind == "prompty":
        return _prompty(tool.get("path"), folder)
    reader = {"function": _function, "mcp": _mcp, "openapi": _openapi}.get(kind)
    return reader(tool) if reader else ""


def _function(tool: Field) -> dict[str, Any] | str:
    strict = tool.get("strict").value is True
    given = tool.get("parameters") or tool.get("options").get("parameters")
    if is_schema(given.value) and given.get("type").text == "object":
        schema = given.value | {"properties": given.get("properties").value or {}}
        if error := schema_error(schema):
            return f"has parameters that are not valid JSON Schema: {error.message[:200]}"
    else:
        schema = object_of(given, strict)
    return {"parameters": given.becomes(schema), **({"strict": True} if strict else {})}


def _mcp(tool: Field) -> dict[str, Any] | str:
    connection, approval = tool.get("connection"), tool.get("approvalMode")
    if not (server := texts(url=connection.get("endpoint"))):
        return "has no 'endpoint' in its connection"
    if (approval.get("kind") or approval).word == "always" or approval.get("alwaysRequireApprovalTools").value:
        return "asks for approval of its calls"
    key = connection.get("apiKey").text
    fields: dict[str, Any] = {"mcp": server | ({"headers": {"Authorization": f"Bearer {key}"}} if key else {})}
    if allowed := tool.get("allowedTools").entries():
        fields["allowed"] = allowed
    return _sign_in_fault(connection) or fields


def _openapi(tool: Field) -> dict[str, Any] | str:
    connection, document = tool.get("connection"), tool.get("specification")
    if not document.text or "\n" in document.text:
        return "has no path or URL as its 'specification'"
    service = texts(specification=document, url=connection.get("endpoint"), apiKey=connection.get("apiKey"))
    return _sign_in_fault(connection) or {"openapi": service}


def _sign_in_fault(connection: Field) -> str:
    kind = connection.get("kind")
    return f"has a connection of kind '{kind.text}'" if kind.word in ("oauth", "foundry") else ""


def _prompty(path: Field, folder: Path) -> dict[str, Any] | str:
    file = PureWindowsPath(path.text)
    if not os.path.lexists(folder / file.as_posix()):
        return f"names no file as its 'path': '{path.text}'"
    return {"call": path.becomes(file.stem)}
