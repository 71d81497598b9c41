"""An OpenAPI 3 document, read as operations with a JSON Schema for their arguments."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from promptc.request import ToolSchema
from promptc.tools.remote import tool_name

Json = dict[str, Any]

FORM = "application/x-www-form-urlencoded"
_METHODS = ("get", "put", "post", "delete", "patch", "head", "options")
# The specification says to ignore these three, and the others belong to the connection.
_RESERVED_HEADERS = ("accept", "content-type", "authorization", "host", "content-length", "transfer-encoding")
_ONE_SCHEMA = ("items", "not", "additionalProperties", "contains", "propertyNames", "if", "then", "else")
_MANY_SCHEMAS = ("allOf", "anyOf", "oneOf", "prefixItems")
_NOT_JSON_SCHEMA = ("nullable", "example", "xml", "discriminator", "externalDocs", "$id", "$schema")
_LONGEST_CHAIN = 32


class UnsupportedError(ValueError):
    """An operation needs something that cannot be sent."""


@dataclass(frozen=True)
class Operation:
    schema: ToolSchema
    method: str
    path: str
    parameters: dict[str, Json]
    """By the name of their argument. The request body is one of them, with `in: body` and its media `type`."""
    servers: list[Json]
    security: list[Json] | None


def operation_places(document: Json) -> Iterator[tuple[str, str]]:
    for path, item in (document.get("paths") or {}).items():
        if path.startswith("/"):
            yield from ((path, method) for method in resolve(item, document) if method in _METHODS)


def read_operation(document: Json, path: str, method: str) -> Operation:
    item = resolve(document["paths"][path], document)
    operation = item[method]
    parameters = _parameters([*item.get("parameters", ()), *operation.get("parameters", ())], document)
    if body := _body(resolve(operation.get("requestBody", {}), document)):
        parameters["request_body" if "body" in parameters else "body"] = body
    definitions = _Definitions(document)
    schema: Json = {
        "type": "object",
        "properties": {name: definitions.argument(parameter) for name, parameter in parameters.items()},
        "required": [name for name, entry in parameters.items() if entry.get("required") or entry["in"] == "path"],
        "additionalProperties": False,
    }
    if used := definitions.used():
        schema["$defs"] = used
    name = tool_name(operation.get("operationId") or f"{method}{path}".rstrip("}/"))
    description = "\n".join(filter(None, (operation.get("summary"), operation.get("description"))))
    return Operation(
        ToolSchema(name, description or f"{method.upper()} {path}", schema),
        method.upper(),
        path,
        parameters,
        operation.get("servers") or item.get("servers") or document.get("servers") or [],
        operation.get("security", document.get("security")),
    )


def resolve(node: Json, document: Json) -> Json:
    for _ in range(_LONGEST_CHAIN):
        if "$ref" not in node:
            return node
        node = _target(node["$ref"], document)
    raise UnsupportedError("its references form a circle")


def _target(reference: str, document: Json) -> Any:
    if not reference.startswith("#/"):
        raise UnsupportedError(f"{reference} is in another document")
    node: Any = document
    try:
        for part in unquote(reference[2:]).split("/"):
            node = node[int(part) if isinstance(node, list) else part.replace("~1", "/").replace("~0", "~")]
    except (LookupError, TypeError, ValueError):
        raise UnsupportedError(f"{reference} leads nowhere") from None
    return node


def _parameters(entries: list[Json], document: Json) -> dict[str, Json]:
    by_place = {(entry["name"], entry["in"]): entry for entry in (resolve(entry, document) for entry in entries)}
    found: dict[str, Json] = {}
    for (name, place), entry in by_place.items():
        if place != "header" or name.lower() not in _RESERVED_HEADERS:
            found[f"{name}_{place}" if name in found else name] = entry
    return found


def _body(body: Json) -> Json | None:
    content = body.get("content", {})
    usable = [kind for kind in content if "json" in kind] or [kind for kind in content if kind in (FORM, "text/plain")]
    if usable:
        return {**body, "in": "body", "type": usable[0], "schema": content[usable[0]].get("schema", {})}
    if body.get("required"):
        raise UnsupportedError(f"its body is {', '.join(content)}")
    return None


class _Definitions:
    """Referenced schemas stay references, under `$defs`: copied in, a recursive one would never end."""

    def __init__(self, document: Json) -> None:
        self._document = document
        self._names: dict[str, str] = {}
        self._waiting: list[str] = []

    def argument(self, parameter: Json) -> Json:
        media: Json = next(iter(parameter.get("content", {}).values()), {})
        schema: Json = self._convert(resolve(parameter.get("schema") or media.get("schema") or {}, self._document))
        return schema | ({"description": parameter["description"]} if parameter.get("description") else {})

    def used(self) -> Json:
        found = {}
        while self._waiting:
            reference = self._waiting.pop()
            found[self._names[reference]] = self._convert(resolve({"$ref": reference}, self._document))
        return found

    def _convert(self, node: Any) -> Any:
        if not isinstance(node, dict):
            return node
        schema = {key: value for key, value in node.items() if key not in _NOT_JSON_SCHEMA and key[:2] != "x-"}
        if reference := node.get("$ref"):
            if reference not in self._names:
                self._names[reference] = f"{tool_name(reference.rpartition('/')[2])}_{len(self._names) + 1}"
                self._waiting.append(reference)
            schema["$ref"] = f"#/$defs/{self._names[reference]}"
        schema |= {key: self._convert(node[key]) for key in _ONE_SCHEMA if key in node}
        schema |= {key: [self._convert(part) for part in node[key]] for key in _MANY_SCHEMAS if key in node}
        if properties := node.get("properties"):
            unsent = {name for name, part in properties.items() if isinstance(part, dict) and part.get("readOnly")}
            schema["properties"] = {
                name: self._convert(part) for name, part in properties.items() if name not in unsent
            }
            schema["required"] = [name for name in node.get("required", ()) if name not in unsent]
        # OpenAPI 3.0 spells these in ways that JSON Schema does not.
        if node.get("nullable") and isinstance(node.get("type"), str):
            schema["type"] = [node["type"], "null"]
        for flag, bound in (("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")):
            if isinstance(node.get(flag), bool) and schema.pop(flag) and bound in schema:
                schema[flag] = schema.pop(bound)
        return schema
