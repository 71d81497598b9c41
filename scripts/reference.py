"""Writes docs/reference.md from the JSON Schemas and the command line: `uv run python -m scripts.reference`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import typer

from promptc.cli.app import build_app
from promptc.documents.validation import load_schema

PAGE = Path(__file__).resolve().parent.parent / "docs" / "reference.md"
_SCHEMAS = {"spec": "Spec", "config": "Configuration", "plan": "Plan"}


def reference() -> str:
    lines = ["# Reference", "", "Made from `schemas/` and the commands by `uv run python -m scripts.reference`.", ""]
    lines += _commands()
    for name, title in _SCHEMAS.items():
        schema = load_schema(name)
        lines += [f"## {title}", "", f"From [{name}.schema.json](../schemas/{name}.schema.json).", ""]
        lines += _table(schema)
        for key, definition in schema.get("$defs", {}).items():
            if "properties" in definition:
                lines += [f"### {title}: {key}", "", *filter(None, [definition.get("description")]), ""]
                lines += _table(definition)
    return "\n".join(lines).replace("\n\n\n", "\n\n").rstrip() + "\n"


def _commands() -> Iterator[str]:
    group: Any = typer.main.get_command(build_app())
    yield from ("## Commands", "")
    for name, command in group.commands.items():
        yield from (f"### promptc {name}", "", " ".join(command.help.split()), "")
        if command.params:
            yield from ("| argument | meaning |", "|---|---|")
            for parameter in command.params:
                flags = [flag for flag in parameter.opts if flag.startswith("-")]
                value = parameter.metavar or ("" if flags else parameter.name.upper())
                default = "" if parameter.default in (None, False) else f" Default: `{parameter.default}`."
                yield _row(f"`{' '.join(filter(None, [', '.join(flags), value]))}`", (parameter.help or "") + default)
            yield ""


def _table(schema: dict[str, Any]) -> Iterator[str]:
    if "properties" in schema:
        yield from ("| key | type | meaning |", "|---|---|---|")
        for key, value in schema["properties"].items():
            needed = "Required. " if key in schema.get("required", ()) else ""
            yield _row(f"`{key}`", _type(value), needed + value.get("description", ""))
        yield ""


def _type(schema: dict[str, Any]) -> str:
    if "$ref" in schema:
        return str(schema["$ref"].rpartition("/")[2])
    if "enum" in schema or "const" in schema:
        return ", ".join(f"`{value}`" for value in schema.get("enum") or [schema["const"]])
    if "else" in schema and "type" not in schema:
        return f"{_type(schema['else'])} or list"
    types = schema.get("type", "any")
    listed = f"list of {_type(schema['items'])}" if "items" in schema else "list"
    return " or ".join(listed if name == "array" else name for name in ([types] if isinstance(types, str) else types))


def _row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|").strip() for cell in cells) + " |"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8", newline="\n")
