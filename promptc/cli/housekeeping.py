"""`promptc undo`, `trust` and `stop`."""

from typing import Annotated

import typer

from promptc.cli.arguments import open_project
from promptc.cli.styled import show_result


def undo_command() -> None:
    """Put back what the last applied run changed."""
    from promptc.workspace.writes import undo

    for path in undo(open_project().workspace):
        show_result(f"restored {path}")


def trust_command(host: Annotated[str, typer.Argument(help="A host such as example.com or localhost:8080.")]) -> None:
    """Let specs and workspaces send your keys to a host."""
    from promptc.settings import approve_host

    show_result(f"approved {host} in {approve_host(host)}")


def stop_command() -> None:
    """Stop the warm process. Commands under way run to their end."""
    from promptc.warm.control import stop

    show_result("\n".join(f"stopped the warm process {process}" for process in stop()) or "no warm process is running")
