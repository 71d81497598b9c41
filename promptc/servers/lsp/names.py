"""The names that a template can use at the cursor."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from lsprotocol.types import CompletionItemKind as Kind

from promptc.compiler.functions import GLOBALS
from promptc.compiler.results import StepResult
from promptc.documents.document import Pointer, Span
from promptc.servers.lsp.cursor import Cursor
from promptc.servers.lsp.keys import is_task
from promptc.spec.analysis import JINJA_FUNCTIONS
from promptc.workspace import File

FUNCTIONS = {
    "def": ("NAME, value, …", "The line `NAME:`, then a fence for the text or for each file."),
    "defData": ("NAME, data, …", "Like `def`, for data, with a `format`: yaml, json, csv or markdown."),
    "image": ("source", "An image part."),
    "read": ("path", "A file of the workspace."),
    "glob": ("pattern", "The files that match, without ignored and protected ones."),
    "grep": ("regex, pattern", "Matches, each with `text`, `path`, `line` and `groups`."),
    "chunk": ("value, tokens", "Pieces of at most this many tokens, for `each`."),
    "pages": ("file", "A document's pages, for `each`."),
    "definitions": ("files", "The functions and classes of Python files."),
    "skip": ("reason", "In `if`: skips the task, and says why."),
}
_BUILT_IN = {
    "files": "The input files, each with `path` and `content`.",
    "git": "Read-only git: `git.diff(base, staged=false)`, `git.files(base)`, `git.log()`.",
    "vars": 'Every variable by name, as in `vars["copilot.editor"]`.',
    "question": "In a chat, what the user typed.",
}
_LOCAL = re.compile(r"\{%[-+]?\s*(?:(?:for|set)\s+([\w\s,]+?)\s*(?:\bin\b|=|-?%\})|macro\s+(\w+\([^)]*))")
_WORD = re.compile(r"(?<![\w\"'=])[^\W\d]\w*")
_OVER_FILES = r"for\s+{}\s+in\s+(?:files\b|glob\(|git\.files\()"


@dataclass(frozen=True)
class Name:
    kind: Kind
    doc: str
    span: Span | None = None
    """Where this file declares it."""
    fields: frozenset[str] = frozenset()


def names_at(cursor: Cursor) -> dict[str, Name]:
    """Inner names replace outer ones."""
    names = {name: Name(Kind.Function, f"`{name}({takes})`\n\n{doc}") for name, (takes, doc) in FUNCTIONS.items()}
    names |= {name: Name(Kind.Function, f"Jinja's `{name}`.") for name in JINJA_FUNCTIONS}
    for name, doc in _BUILT_IN.items():
        names[name] = Name(Kind.Variable, doc, None, getattr(GLOBALS.get(name), "TEMPLATE_FIELDS", frozenset()))
    for depth in range(len(cursor.pointer)):
        if is_task(cursor, cursor.pointer[:depth]):
            names.update(_task_names(cursor, cursor.pointer[:depth], cursor.pointer[depth:]))
    for statement in _LOCAL.finditer(cursor.before):
        start = cursor.span.start + statement.start(statement.lastindex or 0)
        for word in _WORD.finditer(statement[statement.lastindex or 0]):
            fields = File.TEMPLATE_FIELDS if re.search(_OVER_FILES.format(word[0]), cursor.before) else frozenset()
            span = Span(start + word.start(), start + word.end())
            names[word[0]] = Name(Kind.Variable, "Set in this template.", span, fields)
    return names


def _task_names(cursor: Cursor, at: Pointer, inside: Pointer) -> Iterator[tuple[str, Name]]:
    task, document = cursor.at(at), cursor.document
    # `inputs` is Prompty's word for them.
    for key in ("sample", "inputs", "parameters"):
        yield from _parameters(cursor, (*at, key))
    if "each" in task and inside[0] != "each":
        fields = File.TEMPLATE_FIELDS if task["each"] == "files" else frozenset()
        yield "item", Name(Kind.Variable, "The current item of `each`.", document.keys.get((*at, "each")), fields)
    steps = task["steps"] if isinstance(task.get("steps"), list) else []
    for index, step in enumerate(steps):
        if inside[:2] == ("steps", index):
            break
        if isinstance(step, dict) and isinstance(name := step.get("id"), str):
            doc = f"A step. `{name}.text` and `{name}.data` hold its result.\n\n{step.get('description', '')}"
            span = document.values.get((*at, "steps", index, "id"))
            yield name, Name(Kind.Module, doc.strip(), span, StepResult.TEMPLATE_FIELDS)
    if inside[0] == "write":
        yield from ((name, Name(Kind.Variable, f"The {name} that this task gave.")) for name in ("text", "data"))


def _parameters(cursor: Cursor, at: Pointer) -> Iterator[tuple[str, Name]]:
    declared = cursor.at(at)
    if isinstance(declared, dict) and isinstance(declared.get("properties"), dict | list):
        yield from _parameters(cursor, (*at, "properties"))
    elif isinstance(declared, dict):
        for name, value in declared.items():
            yield name, _parameter(value, cursor.document.keys.get((*at, name)))
    elif isinstance(declared, list):
        for index, value in enumerate(declared):
            if isinstance(value, dict) and isinstance(value.get("name"), str):
                yield value["name"], _parameter(value, cursor.document.values.get((*at, index, "name")))


def _parameter(value: Any, span: Span | None) -> Name:
    fields = value.get("properties", () if "type" in value else value) if isinstance(value, dict) else ()
    doc = f"A parameter.\n\n```json\n{json.dumps(value, ensure_ascii=False, default=str)[:500]}\n```"
    return Name(Kind.Variable, doc, span, frozenset(fields if isinstance(fields, dict) else ()))
