"""The schema of a Python function, read from its source. The file is parsed and never run."""

import ast
import warnings
from typing import Any

from promptc.errors import Fault, InputError, Position, Source, suggest
from promptc.request import ToolSchema
from promptc.spec.type_hints import TypeHints

_Function = ast.FunctionDef | ast.AsyncFunctionDef


def read_signature(source: Source, function: str) -> ToolSchema:
    """Describe a top-level function as a tool that takes its parameters by name."""
    module = _parse(source)
    node = _find(source, module, function)
    description, documented = _documentation(node)
    hints = TypeHints(module)
    faults = [
        Fault(
            f"parameter '{argument.arg}' of '{function}' is positional-only",
            _place(source, argument, argument.arg),
            "a tool gets its arguments by name: remove the '/'",
        )
        for argument in node.args.posonlyargs
    ]
    properties: dict[str, Any] = {}
    required = []
    for argument, default in _parameters(node.args):
        try:
            schema, needed = hints.field(argument.annotation, default)
        except InputError as error:
            place = _place(source, argument, argument.arg)
            faults += [Fault(f"parameter '{argument.arg}': {f.message}", place, f.hint) for f in error.faults]
            continue
        if text := documented.get(argument.arg):
            schema.setdefault("description", text)
        properties[argument.arg] = schema
        if needed:
            required.append(argument.arg)
    if faults:
        raise InputError(faults)
    parameters = {"type": "object", "properties": properties, "required": required}
    return ToolSchema(function, description, {**parameters, "additionalProperties": node.args.kwarg is not None})


def _parse(source: Source) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source.text.removeprefix("\ufeff"), source.path)
    except SyntaxError as error:
        place = Position(source.path, error.lineno or 1, error.offset or 1, excerpt=(error.text or "").rstrip())
        raise InputError(f"invalid Python: {error.msg}", place) from None
    except (ValueError, RecursionError, MemoryError) as error:
        raise InputError(f"invalid Python: {error or 'nested too deeply'}", Position(source.path)) from None


def _find(source: Source, module: ast.Module, name: str) -> _Function:
    # As in Python, the last definition of a name wins.
    functions = {node.name: node for node in module.body if isinstance(node, _Function)}
    if name in functions:
        return functions[name]
    for node in ast.walk(module):
        if isinstance(node, _Function) and node.name == name:
            raise InputError(
                f"'{name}' is not at the top level of the file",
                _place(source, node, "def"),
                "move it out of its class or block",
            )
    known = f"it defines {', '.join(functions)}" if functions else ""
    raise InputError(f"no function '{name}' in this file", Position(source.path), suggest(name, functions) or known)


def _parameters(arguments: ast.arguments) -> list[tuple[ast.arg, ast.expr | None]]:
    defaults: list[ast.expr | None] = [None] * len(arguments.args)
    defaults += arguments.defaults
    positional = zip(arguments.args, defaults[len(arguments.defaults) :], strict=True)
    return [*positional, *zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True)]


def _documentation(node: _Function) -> tuple[str, dict[str, str]]:
    """What the docstring says of the function, and of each parameter."""
    text = ast.get_docstring(node)
    if not text:
        return "", {}
    import docstring_parser

    # The first line is taken to have no indent, which would flatten a docstring that opens with `Args:`.
    parsed = docstring_parser.parse("\n" + text)
    description = "\n\n".join(filter(None, [parsed.short_description, parsed.long_description]))
    if not parsed.blank_after_short_description:
        description = description.replace("\n\n", "\n", 1)
    return description, {
        name.strip(): " ".join((parameter.description or "").split())
        for parameter in parsed.params
        for name in parameter.arg_name.split(",")
    }


def _place(source: Source, node: ast.arg | ast.stmt, word: str) -> Position:
    line = source.text.removeprefix("\ufeff").encode().splitlines()[node.lineno - 1]
    # The parser counts columns in bytes.
    column = len(line[: node.col_offset].decode()) + 1
    return Position(source.path, node.lineno, column, len(word), line.decode())
