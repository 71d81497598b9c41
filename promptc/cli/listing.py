"""`promptc list`."""

import sys
from typing import Annotated

import typer

from promptc.cli.arguments import open_project
from promptc.cli.styled import show_lines, show_note, show_result


def list_command(
    system: Annotated[bool, typer.Option("--system", help="List system specs.")] = False,
    tools: Annotated[bool, typer.Option("--tools", help="List built-in tools and agents.")] = False,
    everything: Annotated[bool, typer.Option("--all", help="List every kind.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the list as JSON.")] = False,
) -> None:
    """List the workspace's specs and the ready-made jobs."""
    from promptc.compiler.results import to_json
    from promptc.spec.summaries import summaries

    wanted = {"system"} if system else set()
    wanted |= {"tool"} if tools else set()
    found = summaries(open_project().library, {"spec", "system", "tool"} if everything else wanted or {"spec"})
    if as_json:
        show_result(to_json([vars(summary) for summary in found], 2))
        return
    width = max((len(summary.id) for summary in found), default=0)
    group = None
    for summary in found:
        if group != (
            group := f"{'built in' if summary.built_in else 'workspace'}{summary.group and ': ' + summary.group}"
        ):
            show_lines([(group, "bold")], sys.stdout)
        text = "has faults; see promptc check" if summary.faulty else summary.title or summary.description
        place = "" if summary.built_in else f"  ({summary.path})"
        show_lines([(f"  {summary.id:<{width}}  {' '.join(text.split())[:100]}{place}", "")], sys.stdout)
    if not wanted and all(summary.built_in for summary in found):
        show_note("this workspace has no specs yet; make one with: promptc new NAME")
