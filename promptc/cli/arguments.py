"""The arguments that several commands share, and what they mean."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from promptc.cli.styled import show_note
from promptc.errors import InputError

if TYPE_CHECKING:
    from promptc.compiler.scope import Project
    from promptc.plan import Plan


def complete_spec(incomplete: str) -> list[str]:
    from promptc.compiler.scope import Project
    from promptc.spec.library import built_in_paths

    jobs = [name for name, path in built_in_paths().items() if path.parent.name == "jobs"]
    return [name for name in (*Project.open().library.own_paths, *jobs) if name.startswith(incomplete)]


SpecName = Annotated[str, typer.Argument(metavar="SPEC", help="A spec's id or path.", autocompletion=complete_spec)]
Files = Annotated[list[str] | None, typer.Argument(help="Files, folders, globs, !globs, or - for standard input.")]
Vars = Annotated[list[str] | None, typer.Option("--var", metavar="NAME=VALUE", help="A variable. Repeat for more.")]
VarsFile = Annotated[Path | None, typer.Option("--vars-file", metavar="FILE", help="Variables from JSON or YAML.")]
Model = Annotated[str | None, typer.Option("--model", "-m", metavar="MODEL", help="Replaces the spec's own model.")]
MaxToolCalls = Annotated[int, typer.Option(min=0, metavar="N", help="The most tool calls, over all agents.")]
MaxCost = Annotated[float | None, typer.Option(min=0, metavar="USD", help="Makes no call that would pass this cost.")]
Concurrency = Annotated[int | None, typer.Option(min=1, metavar="N", help="The most model calls at once.")]
Quiet = Annotated[bool, typer.Option("--quiet", "-q", help="Nothing on stderr but errors.")]


def open_project(quiet: bool = False) -> "Project":
    """The project around the current folder, after settling any edits that a killed process left half done."""
    from promptc.compiler.scope import Project
    from promptc.workspace.writes import recover

    project = Project.open()
    if (outcome := recover(project.workspace)) and not quiet:
        show_note(outcome)
    return project


def read_vars(pairs: list[str] | None) -> dict[str, str]:
    for pair in pairs or ():
        if "=" not in pair[1:]:
            raise InputError(f"--var takes NAME=VALUE, not '{pair}'")
    return dict(pair.split("=", 1) for pair in pairs or ())


def read_vars_file(path: Path | None) -> dict[str, Any]:
    if path is None:
        return {}
    from promptc.documents.reader import read_document

    document = read_document(path, str(path))
    if not isinstance(document.data, dict | None):
        raise InputError("a file of variables maps names to values", document.position(()))
    return document.data or {}


def compile_named(
    name: str,
    files: list[str] | None,
    pairs: list[str] | None,
    vars_file: Path | None,
    model: str | None,
    project: "Project",
) -> "Plan":
    """The plan for a spec, or the saved plan that the name leads to."""
    if name.lower().endswith(".json"):
        from promptc.plan_file import read_plan

        if files or pairs or vars_file or model:
            raise InputError("a saved plan takes no files, variables or --model", hint="compile the spec with them")
        return read_plan(Path(name), name)
    from promptc.compiler.program import Program

    program = Program.load(name, project)
    return program.compile(read_vars(pairs), files or (), model=model, extra_vars=read_vars_file(vars_file))


def write_output(path: Path, text: str) -> None:
    """Writes a report that the user asked for."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode(errors="replace"))
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
