"""Python annotations, as syntax trees, to JSON Schema."""

import ast
import json
from typing import Any

from promptc.errors import InputError, suggest

Schema = dict[str, Any]

_JSON_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean", type(None): "null"}
_TYPES = {
    **{kind.__name__: name for kind, name in _JSON_TYPES.items()},
    **dict.fromkeys(["list", "List", "Sequence", "Iterable", "Collection", "tuple", "Tuple"], "array"),
    **dict.fromkeys(["set", "Set", "frozenset", "FrozenSet"], "array"),
    **dict.fromkeys(["dict", "Dict", "Mapping", "MutableMapping"], "object"),
}
_FORMATS = {"Path": None, "date": "date", "datetime": "date-time", "time": "time", "UUID": "uuid"}
_BOUNDS = {"ge": "minimum", "gt": "exclusiveMinimum", "le": "maximum", "lt": "exclusiveMaximum"}
_NOT_JSON = {"bytes", "bytearray", "complex", "Callable", "type", "Type"}
_MOST_NAMES = 2000
_UNKNOWN = object()


class TypeHints:
    """Reads annotations against the classes and aliases of one module. An imported type accepts any value."""

    def __init__(self, module: ast.Module) -> None:
        self._defined: dict[str, ast.AST] = {}
        for node in module.body:
            match node:
                case ast.ClassDef(name=name):
                    self._defined[name] = node
                case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, ast.expr() as value):
                    self._defined[name] = value
                case _ if type(node).__name__ == "TypeAlias":
                    self._defined[vars(node)["name"].id] = vars(node)["value"]
        imports = [node for node in ast.walk(module) if isinstance(node, ast.alias)]
        self._imported = {node.asname or node.name for node in imports}
        self._open: list[str] = []
        self._followed = 0

    def field(self, annotation: ast.expr | None, default: ast.expr | None) -> tuple[Schema, bool]:
        """The schema of a parameter or attribute, and whether it is required."""
        schema, required = self._schema(annotation), default is None
        if isinstance(default, ast.Call) and _name(default.func) in {"Field", "field"}:
            schema |= self._metadata(default)
            given = {keyword.arg: keyword.value for keyword in default.keywords}
            default = default.args[0] if default.args else given.get("default")
            required = (default is None and "default_factory" not in given) or _is_ellipsis(default)
        value = self._value(default)
        if value is _UNKNOWN:
            return schema, required
        if annotation is None and value is not None and type(value) in _JSON_TYPES:
            schema = {"type": "number" if type(value) is int else _JSON_TYPES[type(value)]}
        return (schema if value is None else {**schema, "default": value}), required

    def _schema(self, node: ast.AST | None) -> Schema:
        match node:
            case ast.Constant(None):
                return {"type": "null"}
            case ast.Constant(str(text)):
                try:
                    return self._schema(ast.parse(text.strip(), mode="eval").body)
                except SyntaxError:
                    raise InputError(f"'{text}' is not a type", hint='describe it with Annotated[TYPE, "…"]') from None
            case ast.BinOp(left, ast.BitOr(), right):
                return _union([self._schema(left), self._schema(right)])
            case ast.Subscript(generic, ast.Tuple(arguments)) if arguments:
                return self._generic(generic, arguments)
            case ast.Subscript(generic, argument):
                return self._generic(generic, [argument])
            case ast.Name(name) if name in self._defined:
                return self._local(name)
            case ast.Name() | ast.Attribute():
                return self._named(node)
            case ast.ClassDef():
                return self._class(node)
        return {}

    def _named(self, node: ast.Name | ast.Attribute) -> Schema:
        name = _name(node)
        if name in _TYPES:
            return {"type": _TYPES[name]}
        if name in _FORMATS:
            return {"type": "string"} | ({"format": _FORMATS[name]} if _FORMATS[name] else {})
        if name in _NOT_JSON:
            raise InputError(f"a model cannot give a value of type '{name}'", hint="use a type that JSON can hold")
        if isinstance(node, ast.Name) and not {name, "*"} & self._imported and name not in {"Any", "object"}:
            python_name = next((kind.__name__ for kind, spelt in _JSON_TYPES.items() if spelt == name), name)
            raise InputError(f"unknown type '{name}'", hint=suggest(python_name, [*_TYPES, *self._defined]))
        return {}

    def _generic(self, generic: ast.expr, arguments: list[ast.expr]) -> Schema:
        name, first = _name(generic), arguments[0]
        if name == "Literal":
            return _choice([self._value(argument) for argument in arguments])
        if name == "Annotated":
            return self._schema(first) | {k: v for extra in arguments[1:] for k, v in self._metadata(extra).items()}
        if name in {"Required", "NotRequired", "ReadOnly", "Final"}:
            return self._schema(first)
        if name in {"Union", "Optional"}:
            return _union([*map(self._schema, arguments), *([{"type": "null"}] if name == "Optional" else [])])
        schema = self._schema(generic)
        if name.lower() == "tuple" and not _is_ellipsis(arguments[-1]):
            schema |= {"minItems": len(arguments), "maxItems": len(arguments)}
            return schema | {"items": _union([*map(self._schema, arguments)])}
        if _TYPES.get(name) == "array":
            return schema | {"items": self._schema(first)}
        if _TYPES.get(name) == "object":
            return schema | {"additionalProperties": self._schema(arguments[-1])}
        return schema

    def _local(self, name: str) -> Schema:
        if name in self._open:
            return {}
        self._followed += 1
        if self._followed > _MOST_NAMES or len(self._open) > 32:
            raise InputError(f"the type '{name}' is too large or too deeply nested")
        self._open.append(name)
        try:
            return self._schema(self._defined[name])
        finally:
            self._open.pop()

    def _class(self, node: ast.ClassDef) -> Schema:
        bases = [_name(base) for base in node.bases]
        if any(base.endswith("Enum") for base in bases):
            return _choice([*self._members(node).values()])
        properties: Schema = {}
        required: list[str] = []
        for inherited in (self._local(base) for base in bases if base in self._defined):
            properties |= inherited.get("properties", {})
            required += inherited.get("required", [])
        total = all(self._value(keyword.value) for keyword in node.keywords if keyword.arg == "total")
        for item in node.body:
            if isinstance(item, ast.AnnAssign) and isinstance(item.target, ast.Name):
                name, wrapper = item.target.id, _name(item.annotation)
                if wrapper != "ClassVar":
                    properties[name], needed = self.field(item.annotation, item.value)
                    required = [other for other in required if other != name]
                    if wrapper == "Required" or (needed and total and wrapper != "NotRequired"):
                        required.append(name)
        return {"type": "object", "properties": properties, "required": required}

    def _members(self, enum: ast.ClassDef) -> dict[str, Any]:
        assigned = [(_name(item.targets[0]), item.value) for item in enum.body if isinstance(item, ast.Assign)]
        named = "StrEnum" in map(_name, enum.bases)
        members: dict[str, Any] = {}
        for name, value in assigned:
            if name.startswith("_"):
                continue
            if _name(value) == "auto":
                numbers = [other for other in members.values() if isinstance(other, int)]
                members[name] = name.lower() if named else max(numbers, default=0) + 1
            else:
                members[name] = _literal(value)
        return members

    def _metadata(self, node: ast.expr) -> Schema:
        if isinstance(text := self._value(node), str):
            return {"description": text}
        keys = {"description": "description", "pattern": "pattern", **_BOUNDS}
        given = {str(k.arg): self._value(k.value) for k in node.keywords} if isinstance(node, ast.Call) else {}
        return {keys[key]: value for key, value in given.items() if key in keys and value is not _UNKNOWN}

    def _value(self, node: ast.AST | None) -> Any:
        match node:
            case ast.Name(name):
                return _literal(self._defined.get(name))
            case ast.Attribute(ast.Name(name), member) if isinstance(enum := self._defined.get(name), ast.ClassDef):
                return self._members(enum).get(member, _UNKNOWN)
        return _literal(node)


def _literal(node: Any) -> Any:
    try:
        return json.loads(json.dumps(ast.literal_eval(node), allow_nan=False))
    except (ValueError, TypeError):
        return _UNKNOWN


def _name(node: ast.expr) -> str:
    match node:
        case ast.Name(name) | ast.Attribute(attr=name):
            return name
        case ast.Subscript(inner) | ast.Call(inner):
            return _name(inner)
    return ""


def _is_ellipsis(node: ast.expr | None) -> bool:
    return isinstance(node, ast.Constant) and node.value is ...


def _choice(values: list[Any]) -> Schema:
    if not values or _UNKNOWN in values:
        return {}
    kinds = {_JSON_TYPES.get(type(value)) for value in values}
    return {"type": kinds.pop(), "enum": values} if len(kinds) == 1 and None not in kinds else {"enum": values}


def _union(options: list[Schema]) -> Schema:
    flat = [part for option in options for part in (option["anyOf"] if [*option] == ["anyOf"] else [option])]
    distinct = [option for index, option in enumerate(flat) if option not in flat[:index]]
    return {} if {} in distinct else distinct[0] if len(distinct) == 1 else {"anyOf": distinct}
