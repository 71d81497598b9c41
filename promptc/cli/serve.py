"""`promptc serve`."""

import sys
from contextlib import redirect_stdout
from typing import Annotated

import typer

from promptc.cli import arguments as given
from promptc.cli.styled import show_lines, show_result


def serve_command(
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, metavar="N", help="The default is 8003, or else a free one.")
    ] = None,
    model: given.Model = None,
    max_tool_calls: given.MaxToolCalls = 100,
    max_cost: given.MaxCost = None,
) -> None:
    """Open the playground, and offer each spec as a JSON endpoint."""
    import asyncio

    from promptc.executor.options import RunOptions, Spending
    from promptc.servers.playground.server import listen, serve

    folder, stdout = given.open_project().folder, sys.stdout
    options = RunOptions(max_tool_calls, Spending.up_to(max_cost))

    def announce(url: str) -> None:
        show_lines([("The playground is at this URL. Anyone who has it can run your specs. Ctrl-C stops it.", "dim")])
        show_result(url, stream=stdout)

    with listen(port) as listener, redirect_stdout(sys.stderr):
        asyncio.run(serve(listener, folder, model, options, announce))
