"""Checks a Document against one of promptc's JSON Schemas, and words the faults for people."""

import json
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from promptc.documents.document import Document, Pointer
from promptc.documents.scalars import SWITCHES
from promptc.errors import Fault, suggest
from promptc.shipped import SCHEMAS

if TYPE_CHECKING:
    from jsonschema import ValidationError
    from jsonschema.protocols import Validator

_KINDS = {
    "string": "text",
    "number": "a number",
    "integer": "a whole number",
    "boolean": "true or false",
    "array": "a list",
    "object": "a mapping",
    "null": "empty",
}


@cache
def load_schema(name: str) -> dict[str, Any]:
    schema: dict[str, Any] = json.loads((SCHEMAS / f"{name}.schema.json").read_text(encoding="utf-8"))
    return schema


@cache
def _validator(name: str, definition: str | None) -> "Validator":
    from jsonschema import Draft202012Validator

    schema = load_schema(name)
    return Draft202012Validator({"$defs": schema["$defs"], **schema["$defs"][definition]} if definition else schema)


def validate(document: Document, name: str, definition: str | None = None) -> list[Fault]:
    """The faults against `schemas/NAME.schema.json`, or one of its `$defs`.

    An unquoted value that YAML typed otherwise than the schema asks, such as `title: 1984`, is mended in place.
    """
    errors = list(_validator(name, definition).iter_errors(document.data))
    if sum(_mend(document, error) for error in errors):
        errors = list(_validator(name, definition).iter_errors(document.data))
    return [fault for error in errors for fault in _faults(document, error)]


def drop_invalid(document: Document, name: str) -> None:
    """Removes each key that breaks the schema, so that what is left can be searched for more faults."""
    while errors := list(_validator(name, None).iter_errors(document.data)):
        doomed: list[tuple[dict[str, Any], str]] = []
        for error in errors:
            pointer = list(error.absolute_path)
            if error.validator == "additionalProperties":
                schema: Any = error.schema
                holder = _follow(document.data, pointer)
                doomed += [(holder, key) for key in holder if key not in schema["properties"]]
                continue
            while isinstance(key := pointer.pop(), int):
                pass
            doomed.append((_follow(document.data, pointer), key))
        for holder, key in doomed:
            holder.pop(key, None)


def _follow(data: Any, pointer: Sequence[str | int]) -> Any:
    for step in pointer:
        data = data[step]
    return data


def kind_words(types: str | list[str]) -> str:
    return " or ".join(_KINDS[name] for name in ([types] if isinstance(types, str) else types))


def _mend(document: Document, error: "ValidationError") -> bool:
    pointer = tuple(error.absolute_path)
    written = document.written(pointer)
    if error.validator != "type" or not written or not pointer:
        return False
    wanted: Any = error.validator_value
    if "boolean" in wanted and written.lower() in SWITCHES:
        value: object = SWITCHES[written.lower()]
    elif "string" in wanted and error.instance is not None:
        value = written
    else:
        return False
    _follow(document.data, pointer[:-1])[pointer[-1]] = value
    return True


def _faults(document: Document, error: "ValidationError") -> Iterator[Fault]:
    pointer: Pointer = tuple(error.absolute_path)
    subject = next((f"'{step}'" for step in reversed(pointer) if isinstance(step, str)), "the file")
    if pointer and isinstance(pointer[-1], int):
        subject = f"an entry of {subject}"
    at = document.position(pointer)
    wanted: Any = error.validator_value
    schema: Any = error.schema
    instance: Any = error.instance
    match error.validator:
        case "additionalProperties":
            known = schema.get("properties", {})
            for key in (key for key in instance if key not in known):
                yield Fault(f"unknown key '{key}'", document.key_position((*pointer, key)), suggest(key, known))
        case "required":
            for key in (key for key in wanted if key not in instance):
                yield Fault(f"{subject} needs '{key}'", document.key_position(pointer))
        case "type":
            yield Fault(f"{subject} must be {kind_words(wanted)}, not {_describe(instance)}", at)
        case "enum":
            choices = [str(choice) for choice in wanted]
            hint = suggest(str(instance), choices) or f"use one of: {', '.join(choices)}"
            yield Fault(f"{subject} cannot be {_describe(instance)}", at, hint)
        case "pattern":
            yield Fault(f"{subject} cannot be {_describe(instance)}", at, schema.get("description", ""))
        case _:
            yield Fault(f"{subject}: {error.message[:200]}", at)


def _describe(value: object) -> str:
    if isinstance(value, dict | list):
        return _KINDS["object" if isinstance(value, dict) else "array"]
    return "empty" if value is None else repr(value)[:60]
