"""The table of commands, and the one place where errors become exit codes."""

import io
import os
import sys
from importlib import import_module
from typing import Annotated

import typer

from promptc.cli.styled import show_error
from promptc.errors import PromptcError, RunError

COMMANDS = {
    "compile": "compile:compile_command",
    "run": "run:run_command",
    "check": "check:check_command",
    "test": "test:test_command",
    "batch": "batch:batch_command",
    "chat": "chat:chat_command",
    "mcp": "mcp:mcp_command",
    "lsp": "lsp:lsp_command",
    "serve": "serve:serve_command",
    "list": "listing:list_command",
    "new": "new:new_command",
    "convert": "convert:convert_command",
    "undo": "housekeeping:undo_command",
    "trust": "housekeeping:trust_command",
    "stop": "housekeeping:stop_command",
    "doctor": "doctor:doctor_command",
}
"""Each name, with the module of `promptc.cli` and the function that serve it."""

_INTERRUPTED = 130


def _version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"promptc {version('promptc')}")
        raise typer.Exit


def _root(
    version: Annotated[bool, typer.Option("--version", callback=_version, help="Show the version and exit.")] = False,
) -> None:
    """Compile, inspect and run declarative prompt specs."""


def build_app(only: str | None = None) -> typer.Typer:
    """With `only`, just that command is imported and built, which keeps start-up short."""
    app = typer.Typer(
        name="promptc",
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        add_completion=not only,
    )
    app.callback()(_root)
    for name in [only] if only else COMMANDS:
        module, _, function = COMMANDS[name].partition(":")
        app.command(name)(getattr(import_module(f"promptc.cli.{module}"), function))
    return app


def run_command(arguments: list[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        try:
            app = build_app(arguments[0] if arguments and arguments[0] in COMMANDS else None)
            # Click would expand globs, `~` and variables in every argument on Windows.
            app(arguments, prog_name="promptc", windows_expand_args=False)
        finally:
            sys.stdout.flush()
    except SystemExit as done:
        return done.code if isinstance(done.code, int) else int(done.code is not None)
    except PromptcError as error:
        show_error(error)
        return error.exit_code
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        # The reader has what it wanted. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        # A full disk or a folder that is gone can stop any command, at any point.
        show_error(PromptcError(": ".join(str(part) for part in (error.filename, error.strerror or error) if part)))
        return RunError.exit_code
    return 0
