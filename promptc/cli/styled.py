"""Lines that hold a model's text: coloured on a terminal, and never able to control it."""

import os
import re
import sys
from collections.abc import Iterable
from typing import TextIO

import typer

from promptc.errors import PromptcError

_UNPRINTABLE = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(line: str) -> str:
    """Control characters and those that reorder text are shown as escapes."""
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), line)


def show_lines(lines: Iterable[tuple[str, str]], stream: TextIO | None = None) -> None:
    """Prints pairs of a line and its style, such as "bold red", to stderr unless told otherwise."""
    stream = stream or sys.stderr
    coloured = stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    text = "".join(f"{_styled(printable(line), style) if coloured else printable(line)}\n" for line, style in lines)
    typer.echo(text, stream, nl=False)


def _styled(line: str, style: str) -> str:
    words = style.split()
    colour = next((word for word in words if word not in ("bold", "dim")), None)
    return typer.style(line, colour, bold="bold" in words or None, dim="dim" in words or None) if words else line


def show_note(message: str) -> None:
    show_lines((line, "yellow") for line in message.split("\n"))


def show_error(error: PromptcError) -> None:
    show_lines((line, "" if line.startswith(" ") else "bold red") for line in str(error).split("\n"))


def show_result(text: str, end: str = "\n", stream: TextIO | None = None) -> None:
    """Prints to stdout: exactly for a pipe, and with control characters as escapes for a terminal."""
    stream = stream or sys.stdout
    shown = "\n".join(map(printable, text.replace("\r", "").split("\n"))) if stream.isatty() else text
    stream.write(shown if text.endswith("\n") else shown + end)
    stream.flush()


def money(dollars: float | None) -> str:
    if dollars is None:
        return "price not known"
    return f"${dollars:.2f}" if dollars >= 0.1 or not dollars else f"${dollars:.6f}".rstrip("0").ljust(5, "0")
