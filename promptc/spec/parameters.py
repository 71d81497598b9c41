"""Parameters and schemas, from JSON Schema or from examples."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from promptc.documents.document import Document, Pointer
from promptc.errors import Fault, InputError, suggest
from promptc.spec.model import Parameter
from promptc.spec.values import fit_value

if TYPE_CHECKING:
    from jsonschema import SchemaError

_TYPES = ("string", "number", "integer", "boolean", "array", "object", "null")
KINDS = {"thread": "array", "image": "string", "file": "string", "audio": "string"}
_DEFINITIONS = ("$defs", "definitions")
_PLAIN_KEYS = frozenset(("type", "default", "description", "title"))


def is_schema(value: Any) -> bool:
    if not isinstance(value, dict):
        return False
    types = _type_names(value.get("type"))
    return (
        all(name in _TYPES for name in (types if isinstance(types, list) and types else [types]))
        or isinstance(value.get("$ref"), str)
        or any(isinstance(value.get(key), list) for key in ("enum", "anyOf", "oneOf", "allOf"))
    )


def _type_names(types: Any) -> Any:
    """YAML reads the `null` of `[string, null]` as a value, where its name is meant."""
    return ["null" if name is None else name for name in types] if isinstance(types, list) else types


def is_whole_schema(parameters: Mapping[str, Any]) -> bool:
    """Whether `parameters` is one object schema, rather than names with a schema each."""
    described = isinstance(parameters.get("properties"), dict) or len(parameters) == 1
    return parameters.get("type") == "object" and described


def object_schema(parameters: Mapping[str, Parameter]) -> dict[str, Any]:
    """The parameters as one JSON Schema."""
    schema: dict[str, Any] = {"type": "object", "properties": {}, "required": []}
    for name, parameter in parameters.items():
        schema["properties"][name] = {key: value for key, value in parameter.schema.items() if key not in _DEFINITIONS}
        schema["required"] += [name] if parameter.required else []
        for key in parameter.schema.keys() & _DEFINITIONS:
            schema[key] = schema.get(key, {}) | parameter.schema[key]
    return schema


def parameters_of(schema: Mapping[str, Any]) -> dict[str, Parameter]:
    """The parameters that a whole object schema declares."""
    shared = {key: schema[key] for key in _DEFINITIONS if key in schema}
    found = {}
    for name, declared in schema.get("properties", {}).items():
        own = {**shared, **declared} if isinstance(declared, Mapping) else {}
        found[name] = Parameter(name, own, name in schema.get("required", ()) and "default" not in own)
    return found


class SchemaReader:
    def __init__(self, document: Document, faults: list[Fault], checks_types: bool = True) -> None:
        self.checks_types = checks_types
        self.document = document
        self.faults = faults

    def parameters(self, data: dict[str, Any], at: Pointer, examples_are_defaults: bool) -> dict[str, Parameter]:
        if is_whole_schema(data):
            return parameters_of(self.schema(data, at))
        return {name: self.parameter(name, value, (*at, name), examples_are_defaults) for name, value in data.items()}

    def rules(self, data: dict[str, Any], at: Pointer) -> dict[str, Any]:
        """What a whole object schema says of the parameters together, such as `additionalProperties` or `oneOf`."""
        whole = self.as_written(data, at) if is_whole_schema(data) else {}
        apart = ("type", "properties", "required", "$schema", *_DEFINITIONS)
        return {key: value for key, value in whole.items() if key not in apart}

    def parameter(self, name: str, value: Any, at: Pointer, examples_are_defaults: bool) -> Parameter:
        kind = value.get("kind") if isinstance(value, dict) else None
        if not isinstance(kind, str) or kind not in KINDS:
            kind = None
        if kind is None and not is_schema(value):
            default = {"default": value} if examples_are_defaults and value is not None else {}
            return Parameter(name, self.schema(value, at) | default, not default, checked=self.checks_types)
        flag = value.get("required")
        own = {key: item for key, item in value.items() if key != "kind" and (key != "required" or flag is None)}
        if not isinstance(flag, bool | None):
            own["required"] = flag
        schema = self.schema(({"type": KINDS[kind]} if kind else {}) | own, at)
        if schema.get("default") is not None and self.checks_types:
            try:
                schema["default"] = fit_value(schema["default"], schema, f"the default of '{name}'")
            except InputError as error:
                self.faults.append(Fault(error.faults[0].message, self.document.position((*at, "default"))))
        return Parameter(name, schema, "default" not in schema and flag is not False, kind, self.checks_types)

    def schema(self, value: Any, at: Pointer) -> dict[str, Any]:
        if is_schema(value):
            schema = self.as_written(value, at)
            found = list(self.schema_faults(schema, at))
            self.faults += found
            return {} if found else schema
        if isinstance(value, dict):
            properties = {key: self.schema(item, (*at, key)) for key, item in value.items()}
            return {"type": "object", "properties": properties, "required": list(value)}
        if isinstance(value, list):
            return {"type": "array", "items": self.schema(value[0], (*at, 0)) if value else {}}
        if value is None:
            return {}
        return {"type": "boolean" if isinstance(value, bool) else "string" if isinstance(value, str) else "number"}

    def answer(self, value: Any, at: Pointer) -> dict[str, Any]:
        """A reference that leads nowhere would otherwise be found only after the call."""
        schema = self.schema(value, at)
        for here, target in _references(schema, at):
            section, _, name = target.removeprefix("#/").partition("/")
            known, name = (schema.get(section) or (), name) if name else (schema, section)
            if (
                target.startswith("#/")
                and name.isidentifier()
                and isinstance(known, dict | tuple)
                and name not in known
            ):
                hint = suggest(name, known)
                self.faults.append(Fault(f"the $ref '{target}' leads nowhere", self.document.position(here), hint))
        return schema

    def as_written(self, schema: Any, at: Pointer) -> Any:
        """A copy in which `default` and `enum` of a string schema are the text that was typed."""
        if not isinstance(schema, dict):
            return schema
        copy = schema | ({"type": _type_names(schema["type"])} if "type" in schema else {})
        if schema.get("type") == "string":
            if schema.get("default") is not None:
                copy["default"] = self.document.written((*at, "default")) or schema["default"]
            if isinstance(schema.get("enum"), list):
                copy["enum"] = [self.document.written((*at, "enum", n)) or v for n, v in enumerate(schema["enum"])]
        if isinstance(properties := schema.get("properties"), dict):
            copy["properties"] = {k: self.as_written(v, (*at, "properties", k)) for k, v in properties.items()}
        if "items" in schema:
            copy["items"] = self.as_written(schema["items"], (*at, "items"))
        return copy

    def schema_faults(self, schema: dict[str, Any], at: Pointer) -> Iterator[Fault]:
        if schema.keys() <= _PLAIN_KEYS and isinstance(schema.get("description", ""), str):
            return
        if error := schema_error(schema):
            position = self.document.position((*at, *error.absolute_path))
            wrong_type = list(error.absolute_path)[-1:] == ["type"]
            hint = suggest(str(error.instance), _TYPES) or f"use one of: {', '.join(_TYPES)}" if wrong_type else ""
            yield Fault(f"not valid JSON Schema: {error.message[:200]}", position, hint)


def _references(node: Any, at: Pointer) -> Iterator[tuple[Pointer, str]]:
    """Each `$ref` that starts from the root. One below an `$id` starts from there."""
    for key, item in node.items() if isinstance(node, dict) else enumerate(node) if isinstance(node, list) else ():
        if key == "$ref" and isinstance(item, str):
            yield (*at, key), item
        elif not (isinstance(item, dict) and "$id" in item):
            yield from _references(item, (*at, key))


def schema_error(schema: dict[str, Any]) -> "SchemaError | None":
    from jsonschema import Draft202012Validator, SchemaError
    from jsonschema.validators import validator_for

    try:
        validator_for(schema, Draft202012Validator).check_schema(schema)
    except SchemaError as error:
        return error
    return None
