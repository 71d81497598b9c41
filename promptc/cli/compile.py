"""`promptc compile`."""

import sys
from enum import StrEnum
from typing import Annotated

import typer

from promptc.cli.arguments import Files, Model, SpecName, Vars, VarsFile, compile_named, open_project
from promptc.cli.styled import show_lines, show_note, show_result


class Format(StrEnum):
    text = "text"
    messages = "messages"
    plan = "plan"


def compile_command(
    spec: SpecName,
    files: Files = None,
    var: Vars = None,
    vars_file: VarsFile = None,
    model: Model = None,
    format: Annotated[Format, typer.Option(help="Readable text, the messages as JSON, or the plan.")] = Format.text,
) -> None:
    """Show what would be sent, with tokens and estimated cost. Calls no model."""
    from promptc.compiler.results import to_json

    project = open_project()
    plan = compile_named(spec, files, var, vars_file, model, project)
    for note in dict.fromkeys(note for task in plan.walk() for note in task.notes):
        show_note(note)
    if format is Format.messages:
        show_result(to_json(plan.messages, 2))
    elif format is Format.plan:
        from promptc.plan_file import plan_to_json

        show_result(project.settings.scrub(to_json(plan_to_json(plan), 2)))
    else:
        from promptc.cli.plan_view import plan_lines

        show_lines(plan_lines(plan, project.settings), sys.stdout)
