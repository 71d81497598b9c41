"""Prompty's properties, which describe inputs, outputs and the parameters of tools."""

from typing import Any

from promptc.spec.parameters import KINDS
from promptc.spec.prompty.fields import Field

_SPELLINGS = {
    "string": ("str", "text"),
    "integer": ("int",),
    "number": ("float", "double"),
    "boolean": ("bool",),
    "array": ("list",),
    "object": ("dict",),
}
_TYPES = {spelling: name for name, others in _SPELLINGS.items() for spelling in (name, *others)}
_TYPE_OF = ((bool, "boolean"), (int | float, "number"), (list, "array"), (dict, "object"))
_DESCRIBING_KEYS = frozenset(("type", "kind", "description", "default", "sample", "example", "required"))


def properties(collection: Field) -> list[tuple[str, Field]]:
    """Each property with its name, also where they are wrapped in an object's schema."""
    inner = collection.get("properties")
    beside = {key for key, _ in collection.items()} - {"properties", "required", "strict", "additionalProperties"}
    wrapped = isinstance(inner.value, dict | list) and (not beside or _type(collection) == "object")
    return (inner if wrapped else collection).named()


def read_inputs(inputs: Field) -> tuple[dict[str, Field], dict[str, Field]]:
    """The spec's parameters, and the samples that they carry."""
    parameters, samples = {}, {}
    for name, field in properties(inputs):
        if not name and field.text:
            name, field = field.text, field.becomes(None)
        described = field if isinstance(field.at[-1], int) or _describes(field) else field.becomes({})
        default = described.value.get("default") if isinstance(described.value, dict) else None
        sample = described.get("sample", *(("example",) if default is None else ())) if described is field else field
        if sample.value is not None:
            samples[name] = sample
        kind, shown = described.get("kind", "type").word, sample.value if default is None else default
        guess = next((word for python_type, word in _TYPE_OF if isinstance(shown, python_type)), "string")
        parameter: dict[str, Any] = {"kind": kind} if kind in KINDS else {"type": _type(described) or guess}
        parameter |= _annotations(described)
        if default is not None:
            parameter["default"] = Field(default, (*field.at, "default"))
        elif described.get("required").value is not True:
            parameter["required"] = False
        parameters[name] = field.becomes(parameter)
    return parameters, samples


def object_of(collection: Field, strict: bool) -> dict[str, Any]:
    """JSON Schema. Strict mode demands every field, so there an optional one may be null instead."""
    listed = collection.get("required").value
    fields, required = {}, []
    for name, field in properties(collection):
        needed = field.get("required").value is True or (isinstance(listed, list) and name in listed)
        fields[name] = _schema(field, strict, nullable=strict and not needed)
        required += [name] if needed or strict else []
    closed = {"additionalProperties": False} if strict else {}
    return {"type": "object", "properties": fields, "required": required, **closed}


def _schema(field: Field, strict: bool, nullable: bool = False) -> dict[str, Any]:
    name = _type(field) or _TYPES.get(field.word)
    schema: dict[str, Any] = ({"type": name} if name else {}) | _annotations(field)
    if name == "array":
        schema["items"] = _schema(field.get("items"), strict) or {"type": "string"}
    elif name == "object" and field.get("properties"):
        schema |= object_of(field, strict)
    elif branches := field.get("anyOf", "oneOf").entries():
        schema["anyOf"] = [_schema(branch, strict) for branch in branches]
    if nullable or field.get("nullable").value is True:
        if name:
            schema["type"] = [name, "null"]
        for key, null in (("enum", None), ("anyOf", {"type": "null"})):
            if key in schema and null not in schema[key]:
                schema[key] = [*schema[key], null]
    return schema


def _annotations(field: Field) -> dict[str, Any]:
    found = {"description": field.get("description").text, "enum": field.get("enumValues", "enum").value}
    return {key: value for key, value in found.items() if value and isinstance(value, list if key == "enum" else str)}


def _type(field: Field) -> str | None:
    return _TYPES.get(field.get("kind", "type").word.partition("[")[0])


def _describes(field: Field) -> bool:
    """Whether a mapping describes an input, rather than being a sample of it."""
    if not isinstance(field.value, dict):
        return False
    return bool(_type(field)) or field.get("kind").word in KINDS or field.value.keys() <= _DESCRIBING_KEYS
