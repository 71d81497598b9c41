"""`promptc mcp`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from promptc.cli import arguments as given
from promptc.errors import InputError


def mcp_command(
    folder: Annotated[Path | None, typer.Argument(help="The workspace. The default is the current folder.")] = None,
    model: given.Model = None,
    max_tool_calls: given.MaxToolCalls = 100,
    max_cost: given.MaxCost = None,
) -> None:
    """Offer the workspace's specs as MCP tools and prompts."""
    import asyncio

    from promptc.executor.options import RunOptions, Spending
    from promptc.servers.mcp import serve_mcp

    try:
        # A spec's own Python expects to run where `promptc run` would.
        os.chdir(folder or ".")
    except OSError as error:
        raise InputError(f"cannot open the folder {folder}: {error.strerror}") from None
    options = RunOptions(max_tool_calls, Spending.up_to(max_cost))
    asyncio.run(serve_mcp(given.open_project().folder, model, options))
