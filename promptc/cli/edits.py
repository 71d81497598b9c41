"""Shows edits, asks about them and applies them."""

import shlex
import sys
from collections.abc import Iterator, Sequence

from promptc.cli.styled import printable, show_lines
from promptc.executor.edits import Edit, apply_edits
from promptc.workspace import Workspace

_STYLES = {"+": "green", "-": "red", "@": "cyan"}


def review_edits(edits: Sequence[Edit], workspace: Workspace, *, apply: bool, quiet: bool) -> tuple[Edit, ...]:
    """The same edits, with `applied` set on those that were written. A quiet run asks nothing."""
    asks = not apply and not quiet and sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()

    def note(message: str) -> None:
        if not quiet:
            show_lines((line, "dim") for line in message.split("\n"))

    chosen = []
    for edit in edits:
        if not quiet:
            show_lines(_preview(edit, redacted=workspace.redact and not asks))
        if apply or (asks and _agrees(edit)):
            chosen.append(edit)
    if edits and not apply and not asks:
        note(f"{len(edits)} file{'s' * (len(edits) > 1)} would change. Add --apply-edits to write.")
    applied = {edit.path: edit for edit in apply_edits(chosen, workspace, note)}
    return tuple(applied.get(edit.path, edit) for edit in edits)


def _preview(edit: Edit, redacted: bool) -> Iterator[tuple[str, str]]:
    """A preview that nobody is asked about may end up in a CI log, so it shows no credential."""
    shown = edit.redacted() if redacted else edit
    for number, line in enumerate(shown.diff().removesuffix("\n").split("\n")):
        yield line, "bold" if number < 2 else _STYLES.get(line[:1], "")
    if shown.after != edit.after:
        yield "credentials in this file are hidden, and so is any change to them", "dim"
    for command in edit.checks:
        yield f"check: {shlex.join(command)}", "dim"


def _agrees(edit: Edit) -> bool:
    verb = "Create" if edit.before is None else "Change"
    print(f"{verb} {printable(edit.path)}? [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")
