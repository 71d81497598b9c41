"""`promptc chat`."""

from typing import Annotated

import typer

from promptc.cli import arguments as given


def chat_command(
    spec: Annotated[
        str | None,
        typer.Argument(metavar="[SPEC]", help="The spec for turns without /run.", autocompletion=given.complete_spec),
    ] = None,
    model: given.Model = None,
    max_tool_calls: given.MaxToolCalls = 100,
    max_cost: given.MaxCost = None,
) -> None:
    """Chat with your specs in the terminal."""
    from promptc.cli.chat_session import ChatSession
    from promptc.executor.options import RunOptions, Spending

    project = given.open_project()
    if spec:
        project.library.find(spec, project.folder)
    ChatSession(spec, model, RunOptions(max_tool_calls, Spending.up_to(max_cost))).converse()
