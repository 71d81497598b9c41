"""Reads a Prompty file together with the files that it leans on: references, `base` and `prompty.json`."""

import os
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from promptc.documents.document import Document, Pointer, Span
from promptc.documents.reader import MAX_NESTING, parse_document, read_source
from promptc.errors import InputError, Source
from promptc.spec.fragments import MAX_SPEC_BYTES
from promptc.spec.front_matter import split_front_matter
from promptc.workspace import Workspace

MAX_FILES = 64

_FILE = re.compile(r"\s*\$\{file:([^}]+)\}\s*", re.IGNORECASE)
_BARE_FILE = re.compile(r"\s*(?:file:)?([^\n{}]+\.(?:json|ya?ml))\s*", re.IGNORECASE)
_TAKE_BARE_FILES = (("sample",), ("model", "parameters", "tools"))
_BARE_VARIABLE = re.compile(r"\s*\$\{(?!ENV:)([A-Z][A-Z0-9_]*(?::[^}]*)?)\}\s*")
_OPENS = re.compile(r"\s*---[ \t]*\n")
_ALL_YAML = re.compile(r"(?=(?:#.*\n|\n)*+(?:\$schema|kind|name|model):)(?s:.*?)^instructions:", re.MULTILINE)
_SHOWN_TO_MODEL = ("sample", "inputs", "inputSchema", "instructions")


class Files:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.count = 0

    def prompty(self, source: Source, path: Path) -> Document:
        """The front matter with its references and base filled in, and the body under `instructions`."""
        document = _parse(source)
        data = self.resolved(document.data, (), document, path.parent)
        if isinstance(name := data.get("base"), str) and name.strip():
            base = self.prompty(*self.read(name, ("base",), document, path.parent)).data
            data = _merged(data, {key: value for key, value in base.items() if key != "instructions"})
            # Prompty knows a base by its file name alone, wherever it lies.
            extends = re.compile(rf"""(\{{%[-+]?\s*extends\s+["']){re.escape(Path(name).name)}(?=["'])""")
            data["instructions"] = extends.sub(lambda found: found[1] + name, str(data.get("instructions", "")))
        return replace(document, data=data)

    def defaults(self, folder: Path) -> dict[str, Any]:
        """The `default` configuration of the nearest `prompty.json`."""
        for place in (folder, *folder.parents):
            if (place / "prompty.json").is_file():
                document = parse_document(self.source("prompty.json", place)[0])
                default = document.data.get("default") if isinstance(document.data, dict) else None
                found = self.resolved(default, ("default",), document, place)
                return found if isinstance(found, dict) else {}
            if place == self.workspace.root:
                break
        return {}

    def resolved(self, value: Any, at: Pointer, document: Document, folder: Path, referenced: bool = False) -> Any:
        if len(at) > MAX_NESTING:
            raise InputError(f"nested more than {MAX_NESTING} levels deep", document.position(at))
        if isinstance(value, dict):
            return {key: self.resolved(item, (*at, key), document, folder, referenced) for key, item in value.items()}
        if isinstance(value, list):
            return [self.resolved(item, (*at, n), document, folder, referenced) for n, item in enumerate(value)]
        if not isinstance(value, str) or (at == ("instructions",) and not value.startswith("${file:")):
            return value
        # Not every runtime takes a bare name for a reference, so prompts go about without the file.
        bare = at in _TAKE_BARE_FILES and _BARE_FILE.fullmatch(value)
        if found := _FILE.fullmatch(value) or (bare and os.path.lexists(folder / bare[1]) and bare):
            source, path = self.read(found[1], at, document, folder)
            is_data = path.suffix.lower() in (".json", ".yaml", ".yml")
            return self.resolved(parse_document(source).data if is_data else source.text, at, document, folder, True)
        if found := _BARE_VARIABLE.fullmatch(value):
            return f"${{env:{found[1]}}}"
        if referenced and at[0] in _SHOWN_TO_MODEL and self.workspace.redact:
            from promptc.workspace.secrets import redact_value

            return redact_value(str(at[-1]), value)
        return value

    def read(self, name: str, at: Pointer, document: Document, folder: Path) -> tuple[Source, Path]:
        try:
            return self.source(name.strip(), folder)
        except InputError as error:
            place = document.position(at)
            raise InputError(error.faults_at(place)) from None

    def source(self, name: str, folder: Path) -> tuple[Source, Path]:
        self.count += 1
        if self.count > MAX_FILES:
            raise InputError(f"more than {MAX_FILES} files are referred to", hint="do some refer to each other?")
        path = self.workspace.resolve(name, folder)
        return read_source(path, self.workspace.relative(path), MAX_SPEC_BYTES), path


def _parse(source: Source) -> Document:
    text = source.text
    parts = split_front_matter(text)
    if parts is None and _OPENS.match(text):
        raise InputError("the front matter has no end", source.position(text.index("---"), 3), "add a '---' line")
    end, start = parts or ((len(text), len(text)) if _ALL_YAML.match(text) else (0, 0))
    # The other fence is no YAML. As in Prompty, the last of two equal keys wins.
    matter = re.sub(r"(?m)^\+\+\+", "---", text[:end], count=1)
    document = replace(parse_document(Source(source.path, matter + text[end:]), end, []), source=source)
    data = {} if document.data is None else document.data
    if not isinstance(data, dict):
        raise InputError("front matter is a mapping of keys", document.position(()))
    if text[start:].strip():
        data["instructions"] = text[start:]
        document.values[("instructions",)] = Span(start, len(text))
    return replace(document, data=data)


def _merged(top: dict[str, Any], base: dict[str, Any], depth: int = 0) -> dict[str, Any]:
    """Single settings and samples are inherited. What is inside one, such as a response format, is not mixed."""
    merged = base | {key: value for key, value in top.items() if value is not None}
    for key in top.keys() & base.keys():
        if isinstance(top[key], dict) and isinstance(base[key], dict) and depth < 2:
            merged[key] = _merged(top[key], base[key], depth + 1 if key == "model" else 2)
    return merged
