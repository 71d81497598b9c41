"""Shows findings with the source lines that they point at."""

from collections.abc import Iterator, Sequence

from promptc.answers.annotations import Annotation
from promptc.cli.styled import show_lines
from promptc.errors import InputError
from promptc.workspace import Workspace

_STYLES = {"error": "bold red", "warning": "bold yellow", "notice": "bold blue"}
_MOST_LINES = 5
_WIDEST_LINE = 200


def show_findings(annotations: Sequence[Annotation], workspace: Workspace) -> None:
    sources = {path: _source_lines(path, workspace) for path in {each.file for each in annotations}}
    show_lines(line for each in annotations for line in _finding(each, sources[each.file]))


def _source_lines(path: str | None, workspace: Workspace) -> list[str]:
    """The model chose the path, so the workspace's rules decide whether it is read."""
    try:
        return workspace.read(path).content.removesuffix("\n").split("\n") if path else []
    except InputError:
        return []


def _finding(annotation: Annotation, source: list[str]) -> Iterator[tuple[str, str]]:
    place = ":".join(str(part) for part in (annotation.file, annotation.line) if part and annotation.file)
    first, *rest = annotation.message.split("\n")
    yield ": ".join(filter(None, (place, annotation.severity, annotation.title, first))), _STYLES[annotation.severity]
    for line in rest:
        # The bar keeps a CI runner from reading the line as a workflow command.
        yield f"  | {line}", ""
    if annotation.line:
        last = min(annotation.end_line or annotation.line, annotation.line + _MOST_LINES - 1, len(source))
        for number in range(annotation.line, last + 1):
            yield f"  {number:>{len(str(last))}} | {source[number - 1][:_WIDEST_LINE]}", "dim"
