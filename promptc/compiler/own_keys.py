"""Keeps the keys of the user's own environment out of a request, where their shape does not give them away."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from promptc.compiler.context.report import Layout
from promptc.plan import SeenFile
from promptc.workspace import Workspace
from promptc.workspace.secrets import REDACTED_PREFIX


def without_keys(layout: Layout, keys: Sequence[str], workspace: Workspace) -> Layout:
    """`keys` are those that the layout holds. A file that holds one is no longer seen whole."""
    notes, seen = [], []
    for file in layout.seen:
        lines = _lines_with(keys, file, workspace)
        notes += [f"{file.path}:{line}: a credential was redacted" for line in lines]
        seen.append(replace(file, whole=False) if lines else file)
    return replace(
        layout,
        messages=_without(keys, layout.messages),
        blocks=tuple(replace(block, text=_without(keys, block.text)) for block in layout.blocks),
        screened=tuple(replace(part, text=_without(keys, part.text)) for part in layout.screened),
        seen=tuple(seen),
        notes=(*layout.notes, *(notes or ["a key from your environment was redacted"])),
    )


def _lines_with(keys: Sequence[str], file: SeenFile, workspace: Workspace) -> list[int]:
    location = workspace.root / file.path
    # A file that was seen in part may be too large to read.
    if not file.whole or not location.is_file():
        return []
    lines = workspace.file_at(location).content.split("\n")
    return [number for number, line in enumerate(lines, 1) if any(key in line for key in keys)]


def _without(keys: Sequence[str], value: Any) -> Any:
    if isinstance(value, Mapping):
        return {name: _without(keys, item) for name, item in value.items()}
    if isinstance(value, list):
        return [_without(keys, item) for item in value]
    for key in keys if isinstance(value, str) else ():
        value = value.replace(key, f"{REDACTED_PREFIX}key>")
    return value
