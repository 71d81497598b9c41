"""An entry of `asserts` to a Check, or the reason why it is not one."""

import ast
import csv
import re
from collections.abc import Mapping
from types import CodeType
from typing import Any

from promptc.documents.reader import parse_document
from promptc.errors import InputError, Source
from promptc.evals.cases import Check
from promptc.evals.values import FILE, Values, names_in

_OPTIONS = {
    "cost": ("threshold",),
    "latency": ("threshold",),
    "python": ("threshold",),
    "calls-tool": ("with",),
    "edits-file": ("path",),
    "has-finding": ("path", "line", "severity"),
}
_VALUE_OPTIONAL = ("is-json", "calls-tool", "edits-file", "has-finding")
_PYTHON_FILE = re.compile(r"file://(.+?)(?::(\w+))?")


def read_assert(entry: Mapping[str, Any], values: Values) -> Check:
    """`entry` has passed the schema."""
    name, value = entry["type"], entry.get("value")
    kind = name.removeprefix("not-")
    options = {key: given for key, given in entry.items() if key not in ("type", "value")}
    if stray := [key for key in options if key not in _OPTIONS.get(kind, ())]:
        raise InputError(f"'{name}' takes no '{stray[0]}'")
    if kind in ("cost", "latency"):
        if value is not None or not options:
            raise InputError(f"'{name}' takes a 'threshold', and no 'value'")
    elif value is not None and kind == "python":
        value = _text(kind, value)
        return Check(kind, value, kind != name, options, _python_source(value, values))
    elif value is not None:
        value = _value(kind, values.expand(value))
    elif kind not in _VALUE_OPTIONAL:
        raise InputError(f"'{name}' needs a 'value'")
    return Check(kind, value, kind != name, options)


def _value(kind: str, value: Any) -> Any:
    if kind == "equals":
        return value if isinstance(value, dict | list | str) else _text(kind, value)
    if kind == "is-json":
        from promptc.answers.data import schema_faults

        if isinstance(value, str):
            value = parse_document(Source("the value", value)).data
        if not isinstance(value, dict):
            raise InputError("the value of 'is-json' is a JSON Schema")
        schema_faults(None, value)
        return value
    if kind in ("contains-all", "contains-any"):
        parts = value if isinstance(value, list) else _parts(_text(kind, value))
        return [_text(kind, part) for part in parts or [""]]
    text = _text(kind, value)
    try:
        if kind == "regex":
            re.compile(text)
    except (re.error, OverflowError, RecursionError) as error:
        raise InputError(f"not a valid regular expression: {error}") from None
    return text


def _parts(text: str) -> list[str]:
    try:
        lines = csv.reader(text.splitlines(), skipinitialspace=True, strict=True)
        return [part.strip() for line in lines for part in line if part.strip()]
    except csv.Error:
        raise InputError("a quote in the value is not closed, or text follows it", hint="write a list") from None


def python_file(value: str) -> tuple[str, str] | None:
    """The file and the function that a `python` assert names, unless it is code itself."""
    found = _PYTHON_FILE.fullmatch(value)
    return (found[1], found[2] or "get_assert") if found else None


def _python_source(value: str, values: Values) -> str:
    if file := python_file(value):
        return values.text_of(FILE + file[0])
    if named := sorted(names_in(value) & values.variables.keys()):
        raise InputError("a variable cannot be put into Python code", hint=f"write context['vars'][{named[0]!r}]")
    try:
        python_code(value)
    except (SyntaxError, ValueError, RecursionError) as error:
        raise InputError(f"not valid Python: {getattr(error, 'msg', error)}") from None
    return value


def _text(kind: str, value: Any) -> str:
    if isinstance(value, dict | list) or value is None:
        hint = "for several, use 'contains-all' or 'contains-any'" if isinstance(value, list) else ""
        raise InputError(f"the value of '{kind}' must be text", hint=hint)
    if value == "":
        raise InputError(f"the value of '{kind}' is empty, so the answer would make no difference")
    return str(value).lower() if isinstance(value, bool) else str(value)


def python_code(source: str) -> CodeType:
    """Code that defines `get_assert`, from an expression or from the body of a function."""
    body = ast.parse(source.strip()).body
    if body and isinstance(last := body[-1], ast.Expr):
        body[-1] = ast.copy_location(ast.Return(last.value), last)
    module = ast.parse("import json, math, re\ndef get_assert(output, context): pass")
    function = module.body[-1]
    assert isinstance(function, ast.FunctionDef)
    function.body = body
    return compile(module, "assert", "exec")
