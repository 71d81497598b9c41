"""`promptc check`."""

import sys
from typing import Annotated

import typer

from promptc.cli.arguments import open_project
from promptc.cli.styled import show_lines
from promptc.errors import Fault, InputError


def check_command(
    paths: Annotated[list[str] | None, typer.Argument(help="Specs or folders. The default is the workspace.")] = None,
) -> None:
    """Report every fault in every spec."""
    from promptc.compiler.check import load_spec
    from promptc.evals.suite import read_suite

    project = open_project()
    library = project.library
    specs = library.select(paths or (), project.folder)
    faults: list[Fault] = [] if paths else list(library.clashes())
    for path in specs:
        try:
            faults += read_suite(load_spec(path, project), project).faults
        except InputError as error:
            faults += error.faults
    faults = list(dict.fromkeys(faults))
    lines = "\n".join(map(str, faults)).splitlines()
    show_lines(((line, "" if line.startswith(" ") else "bold") for line in lines), sys.stdout)
    show_lines([(f"{_count(len(faults), 'fault')} in {_count(len(specs), 'spec')}", "red" if faults else "green")])
    if faults:
        raise typer.Exit(InputError.exit_code)


def _count(number: int, noun: str) -> str:
    return f"{number or 'no':} {noun}{'s' * (number != 1)}"
