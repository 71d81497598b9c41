"""`promptc new`."""

import os
import re
from pathlib import Path
from typing import Annotated

import typer

from promptc.cli.arguments import complete_spec, open_project, write_output
from promptc.cli.styled import show_note, show_result
from promptc.errors import InputError
from promptc.shipped import SCHEMAS

_TEMPLATE = """\
description: Answers a question.
model: large
parameters:
  question: What is the capital of France?
tests:
  - keywords: Paris
prompt: |
  {{ question }}
"""


def new_command(
    name: Annotated[str | None, typer.Argument(help="The new spec's id, or its path.")] = None,
    source: Annotated[
        str | None, typer.Option("--from", metavar="ID", help="Copy this spec.", autocompletion=complete_spec)
    ] = None,
) -> None:
    """Start a spec in genaisrc/, from a template or from another spec."""
    from promptc.spec.reader import SUFFIXES, spec_id

    project = open_project()
    library, root = project.library, project.workspace.root
    original = library.find(source, project.folder) if source else None
    if original and original.suffix == ".prompty":
        raise InputError(f"{source} is a Prompty file", hint=f"use: promptc convert {library.name(original)}")
    if not (name := name or (spec_id(original.name) if original else "")):
        raise InputError("name the new spec", hint="promptc new NAME, or promptc new --from ID")
    if name.endswith((".yaml", ".yml")):
        path = project.folder / name
    elif re.fullmatch(r"\w[\w.-]*", name):
        path = root / "genaisrc" / f"{name}{SUFFIXES[0]}"
    else:
        raise InputError(f"'{name}' cannot be an id", hint="use letters, digits, '-', '_' and '.'")
    taken = [path] if os.path.lexists(path) else library.own_paths.get(spec_id(path.name))
    if taken:
        raise InputError(f"{library.name(taken[0])} is already there")
    text = library.source(original).text if original else _TEMPLATE
    # The schema is copied beside the spec, so that the line works on every machine and with no network.
    schema = path.with_name("promptc.schema.json")
    write_output(schema, (SCHEMAS / "spec.schema.json").read_text(encoding="utf-8"))
    body = re.sub(r"\A# yaml-language-server:.*\n", "", text)
    write_output(path, f"# yaml-language-server: $schema=./{schema.name}\n{body}")
    shown = Path(os.path.relpath(path, project.folder)).as_posix()
    show_result(shown)
    show_note(f"try it with: promptc run {spec_id(path.name) if path.name.endswith(SUFFIXES) else shown}")
