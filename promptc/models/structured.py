"""A JSON Schema in the form that a provider's structured output accepts."""

import json
from collections.abc import Mapping
from typing import Any

from promptc.models.providers import LOCAL

_FIELD = "value"
_DEFINITIONS = ("$defs", "definitions")
_TAKE_ANY_ROOT = (LOCAL, "ollama_chat", "lm_studio", "gemini")
# OpenAI refuses a strict schema with a keyword that it cannot enforce.
_STRICT_KEYWORDS = {
    *("type", "title", "description", "enum", "properties", "required", "additionalProperties", "items"),
    *("minimum", "maximum", "minItems", "maxItems"),
}


def response_format(schema: Mapping[str, Any], provider: str) -> dict[str, Any]:
    sent = json.loads(json.dumps(dict(schema)))
    if is_wrapped(schema, provider):
        shared = {name: sent.pop(name) for name in (*_DEFINITIONS, "$schema") if name in sent}
        sent = _repointed({"type": "object", "properties": {_FIELD: sent}, "required": [_FIELD], **shared})
    closed = _closed(sent) if provider in ("openai", "azure") else None
    described = {"name": "answer", "schema": closed or sent} | ({"strict": True} if closed else {})
    return {"type": "json_schema", "json_schema": described}


def is_wrapped(schema: Mapping[str, Any] | None, provider: str) -> bool:
    """Most providers want an object at the root, so any other answer is asked for as the one field of an object."""
    return schema is not None and schema.get("type") != "object" and provider not in _TAKE_ANY_ROOT


def unwrapped(text: str) -> str:
    try:
        data = json.loads(text)
    except (ValueError, RecursionError):
        return text
    return json.dumps(data[_FIELD], ensure_ascii=False) if isinstance(data, dict) and set(data) == {_FIELD} else text


def _repointed(node: Any) -> Any:
    if isinstance(node, list):
        return [_repointed(item) for item in node]
    if not isinstance(node, dict):
        return node
    moved = {key: _repointed(value) for key, value in node.items()}
    target = node["$ref"].split("/") if isinstance(node.get("$ref"), str) else [""]
    if target[0] == "#" and not set(target[1:2]).intersection(_DEFINITIONS):
        moved["$ref"] = "/".join(["#", "properties", _FIELD, *target[1:]])
    return moved


def _closed(schema: Any) -> dict[str, Any] | None:
    """The schema with no room for other fields, or None if strict mode would refuse it or change its meaning."""
    if not isinstance(schema, dict) or "type" not in schema or not _STRICT_KEYWORDS.issuperset(schema):
        return None
    types = schema["type"] if isinstance(schema["type"], list) else [schema["type"]]
    closed = dict(schema)
    if "array" in types:
        closed["items"] = _closed(schema.get("items"))
        if not closed["items"]:
            return None
    if "object" in types:
        fields = {name: _closed(field) for name, field in schema.get("properties", {}).items()}
        all_required = fields and set(fields) == set(schema.get("required", ()))
        if not all_required or not all(fields.values()) or schema.get("additionalProperties", False) is not False:
            return None
        closed |= {"properties": fields, "additionalProperties": False}
    return closed
