"""Writes data as YAML, JSON, CSV or a Markdown table."""

import json
import math
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from promptc.compiler.pieces import Structure
from promptc.errors import InputError
from promptc.workspace import File

_DEEPEST = 100


def plain(value: Any, on_file: Callable[[File], None], depth: int = 0) -> Any:
    """The value in JSON's own types. `on_file` hears of each file whose text went in."""
    if depth > _DEEPEST:
        raise InputError(f"defData(): the data is nested more than {_DEEPEST} deep")
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, int):
        return int(value)
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    if isinstance(value, str | bytes | Structure):
        # YAML writes no subclass of str, and str() alone may return one.
        return str.__str__(str(value))
    if isinstance(value, File):
        on_file(value)
        value = {"path": value.path, "content": value.content}
    elif fields := getattr(type(value), "TEMPLATE_FIELDS", None):
        if file := getattr(value, "file", None):
            on_file(file)
        value = {name: getattr(value, name) for name in sorted(fields - {"file"})}
    if isinstance(value, Mapping):
        return {str.__str__(str(key)): plain(item, on_file, depth + 1) for key, item in value.items()}
    if isinstance(value, Iterable):
        items = sorted(value, key=str) if isinstance(value, set | frozenset) else value
        return [plain(item, on_file, depth + 1) for item in items]
    return str(value)


def write(data: Any, form: str) -> str:
    """`data` comes from `plain`."""
    if form == "json":
        return json.dumps(data, ensure_ascii=False, indent=2)
    if form == "yaml":
        return _yaml(data)
    header, rows = _table(data)
    if form == "csv":
        import csv
        import io

        out = io.StringIO()
        csv.writer(out).writerows([header, *rows] if header else rows)
        return out.getvalue().replace("\r\n", "\n")
    header = header or [""] * len(rows[0])
    lines = [list(map(_markdown_cell, row)) for row in (header, ["---"] * len(header), *rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _yaml(data: Any) -> str:
    import yaml

    def text(dumper: Any, value: str) -> Any:
        whole = value.encode(errors="replace").decode()
        return dumper.represent_scalar("tag:yaml.org,2002:str", whole, style="|" if "\n" in value else None)

    def number(dumper: Any, value: float) -> Any:
        # A number may have a spelling of its own: version 1.10 is not 1.1.
        return dumper.represent_scalar(dumper.resolve(yaml.ScalarNode, str(value), (True, False)), str(value))

    def dump(base: type) -> str:
        dumper: Any = type("Dumper", (base,), {})
        dumper.add_representer(str, text)
        dumper.add_multi_representer(float, number)
        return str(yaml.dump(data, Dumper=dumper, allow_unicode=True, sort_keys=False, width=2**30))

    written = dump(getattr(yaml, "CSafeDumper", yaml.SafeDumper))
    if "\\U" in written:
        # libyaml escapes emoji, which PyYAML's own, slower writer leaves as they are.
        written = dump(yaml.SafeDumper)
    return written.removesuffix("\n...\n")


def _table(data: Any) -> tuple[list[str], list[list[str]]]:
    """The header, where the rows have names for their fields, and the cells."""
    rows = data if isinstance(data, list) else [data]
    if all(isinstance(row, list) for row in rows):
        width = max(1, *map(len, rows))
        return [], [[*map(_cell, row), *[""] * (width - len(row))] for row in rows]
    records = [row if isinstance(row, dict) else {"value": row} for row in rows]
    header = list(dict.fromkeys(key for record in records for key in record)) or ["value"]
    return header, [[_cell(record.get(key)) for key in header] for record in records]


def _cell(value: Any) -> str:
    if isinstance(value, str | float):
        return str(value)
    return "" if value is None else json.dumps(value, ensure_ascii=False)


def _markdown_cell(cell: str) -> str:
    return "<br>".join(re.sub(r"(?<!\\)(\\*+)\|", r"\1\1\\|", cell).splitlines())
