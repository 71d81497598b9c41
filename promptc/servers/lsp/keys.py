"""What the spec's JSON Schema allows at a place."""

from collections.abc import Iterator
from typing import Any

from promptc.documents.document import Pointer
from promptc.documents.validation import load_schema
from promptc.servers.lsp.cursor import Cursor

Schema = dict[str, Any]


def schemas_at(cursor: Cursor, pointer: Pointer) -> list[Schema]:
    found = list(_branches(load_schema("spec"), cursor.at(())))
    for depth, part in enumerate(pointer, 1):
        inner = [each.get("items") if isinstance(part, int) else each.get("properties", {}).get(part) for each in found]
        found = [branch for each in inner if each for branch in _branches(each, cursor.at(pointer[:depth]))]
    return found


def keys_at(cursor: Cursor, pointer: Pointer) -> dict[str, str]:
    """The keys that the mapping there may have, each with its documentation."""
    keys: dict[str, str] = {}
    for schema in schemas_at(cursor, pointer):
        for name, inner in schema.get("properties", {}).items():
            text = next((each["description"] for each in _branches(inner, None) if "description" in each), "")
            keys[name] = text or keys.get(name, "")
    return keys


def is_task(cursor: Cursor, pointer: Pointer) -> bool:
    task = load_schema("spec")["$defs"]["task"]
    return isinstance(cursor.at(pointer), dict) and any(each is task for each in schemas_at(cursor, pointer))


def task_key(cursor: Cursor) -> str:
    """The task's own key whose value, or one of whose items, the cursor is on. A parameter called `model` is none."""
    pointer = cursor.pointer[:-1] if cursor.pointer and isinstance(cursor.pointer[-1], int) else cursor.pointer
    return cursor.key if not cursor.on_key and pointer and is_task(cursor, pointer[:-1]) else ""


def _branches(schema: Schema, value: Any) -> Iterator[Schema]:
    """A schema and those that it leads to. Where the value does not yet settle an `if`, both sides count."""
    yield schema
    if "$ref" in schema:
        yield from _branches(load_schema("spec")["$defs"][schema["$ref"].rpartition("/")[2]], value)
    holds = _holds(schema.get("if", {}), value)
    for side, taken in (("then", holds is not False), ("else", holds is not True)):
        if taken and side in schema:
            yield from _branches(schema[side], value)


def _holds(condition: Schema, value: Any) -> bool | None:
    if condition.get("type") == "array":
        return isinstance(value, list)
    if "required" in condition and isinstance(value, dict):
        if all(name in value for name in condition["required"]):
            return True
        return None if len(value) < 2 else False
    return None
