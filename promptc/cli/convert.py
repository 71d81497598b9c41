"""`promptc convert`."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from promptc.cli.arguments import open_project
from promptc.cli.styled import show_note, show_result
from promptc.errors import Fault, InputError, Source

if TYPE_CHECKING:
    from promptc.compiler.scope import Project

_CONVERTIBLE = re.compile(r"(.+?)\.(prompty|prompt\.ya?ml)", re.IGNORECASE)


def convert_command(
    files: Annotated[list[str], typer.Argument(help="Prompty files, or .prompt.yml files of GitHub Models.")],
) -> None:
    """Write each file as a .genai.yaml spec beside it. Never overwrites."""
    project = open_project()
    faults: list[Fault] = []
    for name in files:
        try:
            _convert(name, project)
        except InputError as error:
            faults += error.faults
    if faults:
        raise InputError(faults)


def _convert(name: str, project: "Project") -> None:
    from promptc.documents.validation import validate
    from promptc.spec.prompty.github import github_document
    from promptc.spec.prompty.translate import prompty_document
    from promptc.spec.prompty.writer import spec_text

    library = project.library
    path = library.find(name, project.folder)
    if not (parts := _CONVERTIBLE.fullmatch(path.name)):
        raise InputError(f"cannot convert {name}", hint="name a .prompty or .prompt.yml file")
    source = library.source(path)
    notes: list[str] = []
    if parts[2].lower() == "prompty":
        library.read(path, faults := list[Fault](), source)
        document = prompty_document(source, path, project.workspace)
        notes.append(f"both files now have the id '{parts[1]}': name one by its path, or remove the old one")
    else:
        document = github_document(source, notes)
        faults = validate(document, "spec")
    if faults:
        raise InputError(faults)
    _leave_out_borrowed_key(document.data, source, notes)
    notes += [f"a run will stop at {setting}" for setting in document.data.get("unsupported", ())]
    target = path.with_name(f"{parts[1]}.genai.yaml")
    shown = Path(os.path.relpath(target, project.folder)).as_posix()
    text = spec_text(document.data)
    try:
        with target.open("x", encoding="utf-8", newline="\n") as file:
            file.write(text)
    except FileExistsError:
        raise InputError(f"{shown} is already there", hint="move or remove it first") from None
    except OSError as error:
        raise InputError(f"cannot write {shown}: {error.strerror}") from None
    show_result(shown)
    for note in notes:
        show_note(note)


def _leave_out_borrowed_key(data: Any, source: Source, notes: list[str]) -> None:
    """A key that is spelt out in a side file was kept out of the prompt's own file on purpose."""
    if isinstance(data, list):
        for item in data:
            _leave_out_borrowed_key(item, source, notes)
    elif isinstance(data, dict):
        for name in ("apiKey", "Authorization"):
            key = data.get(name, "").removeprefix("Bearer ")
            if key and key not in source.text and not key.startswith("${"):
                del data[name]
                notes.append(f"a key from another file was left out; give '{name}' as ${{env:NAME}}")
        for name in ("connection", "tools", "openapi", "mcp", "headers"):
            _leave_out_borrowed_key(data.get(name), source, notes)
