"""Converts a value to its parameter's type, and checks it."""

import json
import math
import re
from collections.abc import Mapping
from typing import Any

from promptc.documents.scalars import SWITCHES, read_number
from promptc.documents.validation import kind_words
from promptc.errors import InputError, suggest

_PYTHON_TYPES: dict[str, tuple[type, ...]] = {
    "string": (str,),
    "number": (int, float),
    "integer": (int,),
    "boolean": (bool,),
    "array": (list, tuple),
    "object": (Mapping,),
    "null": (type(None),),
}
_UNCHECKED_KEYS = frozenset(("type", "default", "description", "title"))
_JSON_TYPES = (str, int, float, list, tuple, Mapping, type(None))


def fit_value(value: Any, schema: Mapping[str, Any], subject: str) -> Any:
    """The value as the schema's type. Text is converted, since a command line and a table have nothing else."""
    if type(value) is str and schema.get("type") == "string" and schema.keys() <= _UNCHECKED_KEYS:
        return value
    if value is None and schema.get("default", True) is None:
        return None
    if not isinstance(value, _JSON_TYPES):
        # Files and matches go from one task to another as they are.
        return value
    types = _types(schema, schema)
    if types and not any(_has_type(value, name) for name in types):
        value = _convert(value, types, subject)
    if "enum" in schema and value not in schema["enum"]:
        choices = [str(choice) for choice in schema["enum"]]
        if str(value) not in choices:
            hint = suggest(str(value), choices) or f"use one of: {', '.join(choices)}"
            raise InputError(f"{subject} cannot be {_shown(value)}", hint=hint)
        value = schema["enum"][choices.index(str(value))]
    if not schema.keys() <= _UNCHECKED_KEYS | {"enum"}:
        from promptc.answers.data import schema_faults

        value = _with_texts(value, schema)
        if faults := schema_faults(value, schema):
            raise InputError(f"{subject} does not meet its schema: {'; '.join(faults)}")
    return value


def _types(schema: Any, root: Mapping[str, Any], followed: tuple[str, ...] = ()) -> list[str]:
    """The types that a schema allows. Empty when it does not say."""
    if not isinstance(schema, Mapping):
        return []
    if "type" in schema:
        return [schema["type"]] if isinstance(schema["type"], str) else list(schema["type"])
    if isinstance(target := schema.get("$ref"), str) and target not in followed:
        section, _, name = target.removeprefix("#/").partition("/")
        named = root.get(section)
        return _types(named.get(name), root, (*followed, target)) if isinstance(named, Mapping) else []
    if required := next(filter(None, (_types(part, root, followed) for part in schema.get("allOf", ()))), None):
        return required
    branches = [_types(branch, root, followed) for branch in schema.get("anyOf") or schema.get("oneOf") or ()]
    return [name for branch in branches for name in branch] if all(branches) else []


def _with_texts(value: Any, schema: Any) -> Any:
    """The value with text in place of each number that stands where text is meant, as in `versions: [3.10]`."""
    if not isinstance(schema, Mapping):
        return value
    if schema.get("type") == "string" and _has_type(value, "number"):
        return str(value)
    if type(value) is list and "items" in schema:
        return [_with_texts(item, schema["items"]) for item in value]
    if type(value) is dict and "properties" in schema:
        return {key: _with_texts(item, schema["properties"].get(key)) for key, item in value.items()}
    return value


def _has_type(value: Any, name: str) -> bool:
    if isinstance(value, float) and not math.isfinite(value):
        return False
    return isinstance(value, _PYTHON_TYPES[name]) and (name == "boolean" or not isinstance(value, bool))


def _convert(value: Any, types: list[str], subject: str) -> Any:
    if isinstance(value, int | float):
        if "integer" in types and isinstance(value, float) and value.is_integer():
            return int(value)
        if "string" in types:
            return json.dumps(value) if isinstance(value, bool) else str(value)
    elif isinstance(value, str):
        text = value.strip()
        if "boolean" in types and (word := {"1": "true", "0": "false"}.get(text, text.lower())) in SWITCHES:
            return SWITCHES[word]
        number = read_number(re.sub(r"^(?:\+|(-))?0*(?=[0-9])", r"\1", text))
        if number is not None and ("number" in types or ("integer" in types and number == int(number))):
            return number if "number" in types else int(number)
        try:
            parsed = json.loads(text)
        except (ValueError, RecursionError):
            parsed = text
        if isinstance(parsed, list | dict | None) and any(_has_type(parsed, name) for name in types):
            return parsed
    hint = 'write it as JSON, such as ["a", "b"] or {"a": 1}' if {"array", "object"} & set(types) else ""
    raise InputError(f"{subject} must be {kind_words(types)}, not {_shown(value)}", hint=hint)


def _shown(value: Any) -> str:
    text = "null" if value is None else repr(value)
    return text if len(text) <= 60 else text[:57] + "..."
