"""`promptc lsp`."""

from typing import Annotated

import typer


def lsp_command(
    stdio: Annotated[bool, typer.Option("--stdio", hidden=True, help="Many clients pass this.")] = True,
) -> None:
    """Serve the Language Server Protocol on standard input and output."""
    from promptc.cli.plan_view import plan_lines
    from promptc.servers.lsp.server import create_server

    create_server(lambda plan, settings: "".join(f"{line}\n" for line, _ in plan_lines(plan, settings))).start_io()
