"""What can be typed at the cursor."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from jinja2.filters import FILTERS
from lsprotocol import types
from lsprotocol.types import CompletionItemKind as Kind

from promptc.compiler.scope import Project
from promptc.compiler.variables import spec_parameters
from promptc.documents.document import Pointer
from promptc.errors import InputError
from promptc.models.aliases import alias_names, resolve_model
from promptc.servers.lsp.buffer import Buffer
from promptc.servers.lsp.cursor import Cursor, find_cursor
from promptc.servers.lsp.keys import is_task, keys_at, schemas_at, task_key
from promptc.servers.lsp.names import names_at
from promptc.spec.block_options import DEF_DATA_RULES, DEF_RULES
from promptc.spec.library import built_in_paths


class Choice(NamedTuple):
    label: str
    kind: Kind
    doc: str = ""
    tail: str = ""


def complete(buffer: Buffer, position: types.Position, project: Project) -> list[types.CompletionItem]:
    offset = buffer.offset(position)
    cursor = find_cursor(buffer.text, offset, typing=True)
    if cursor is None:
        return []
    if (code := cursor.code) is not None:
        letters, choices = r"\w", _in_template(cursor, code)
    elif buffer.path.suffix.lower() == ".prompty":
        return []
    else:
        letters, choices = r"[\w.$-]", _in_yaml(cursor, project)
    typed = re.match(f"{letters}*", cursor.before[::-1])
    rest = re.compile(f"({letters}*)(:)?").match(buffer.text, offset)
    assert typed and rest
    place = buffer.range(offset - typed.end(), rest.end(1))
    return [
        types.CompletionItem(
            choice.label,
            kind=choice.kind,
            documentation=types.MarkupContent(types.MarkupKind.Markdown, choice.doc) if choice.doc else None,
            text_edit=types.TextEdit(place, choice.label + ("" if rest[2] else choice.tail)),
        )
        for choice in choices
    ]


def _in_template(cursor: Cursor, code: str) -> Iterator[Choice]:
    names = names_at(cursor)
    if re.search("[\"']", bare := re.sub(r"\"[^\"]*\"|'[^']*'", "", code)):
        return
    if dotted := re.match(r"\w*\.(\w*)", bare[::-1]):
        if owner := names.get(dotted[1][::-1]):
            yield from (Choice(field, Kind.Field) for field in sorted(owner.fields))
    elif re.search(r"\|\s*\w*\Z", bare):
        yield from (Choice(name, Kind.Function) for name in FILTERS)
    else:
        yield from (Choice(label, name.kind, name.doc) for label, name in names.items())
        if call := re.search(r"\b(def|defData)\([^(),]*,(?:[^()]|\([^()]*\))*,\s*\w*\Z", bare):
            rules = DEF_RULES if call[1] == "def" else DEF_DATA_RULES
            yield from (Choice(option, Kind.Property, f"Takes {rule[0]}.", "=") for option, rule in rules.items())


def _in_yaml(cursor: Cursor, project: Project) -> Iterator[Choice]:
    if cursor.on_key:
        yield from _keys(cursor, cursor.pointer[:-1], project)
        return
    if re.search(r"\s", cursor.before):
        return
    yield from _values(cursor, project)
    # A word that starts its line or its item is read as a value until it gets its colon.
    text = cursor.document.source.text
    if cursor.span.plain and not text[text.rfind("\n", 0, cursor.span.start) + 1 : cursor.span.start].strip(" -"):
        yield from _keys(cursor, cursor.pointer, project)


def _keys(cursor: Cursor, at: Pointer, project: Project) -> Iterator[Choice]:
    keys, present = keys_at(cursor, at), cursor.at(at)
    if at and at[-1] == "with" and is_task(cursor, at[:-1]):
        with suppress(InputError):
            parameters = spec_parameters(project.library.get(str(cursor.at((*at[:-1], "call")))))
            keys = {name: parameter.schema.get("description", "") for name, parameter in parameters.items()}
    for name, doc in keys.items():
        if not (isinstance(present, dict) and name in present):
            yield Choice(name, Kind.Property, doc, ": ")


def _values(cursor: Cursor, project: Project) -> Iterator[Choice]:
    key = task_key(cursor)
    if key == "model":
        for alias in alias_names(project.settings):
            with suppress(InputError):
                yield Choice(alias, Kind.Constant, resolve_model(alias, project.settings).model or "")
    elif key in ("system", "tools", "call"):
        for name in {**built_in_paths(), **project.library.own_paths}:
            if (name.partition(".")[0] == "system") == (key == "system"):
                yield Choice(name, Kind.Module, _description(name, project))
    for schema in schemas_at(cursor, cursor.pointer):
        words = ("true", "false") if schema.get("type") == "boolean" else schema.get("enum", ())
        yield from (Choice(str(word), Kind.EnumMember) for word in words)


def _description(name: str, project: Project) -> str:
    """Only of the built-in specs, as a workspace can hold thousands."""
    if name in project.library.own_paths:
        return f"`{project.library.name(project.library.own_paths[name][0])}`"
    return project.library.get(name).task.description
