"""Reading, finding and comparing the files of the workspace."""

from typing import Any

from promptc.errors import InputError
from promptc.plan import SeenFile
from promptc.tools.context import ToolContext
from promptc.workspace import File

_WIDEST_MATCH = 300
_MOST_LINES_COMPARED = 20_000


def read_file(context: ToolContext, filename: str, line_start: int | None = None, line_end: int | None = None) -> str:
    file = context.workspace.read(filename)
    text = file.content
    if line_start is not None or line_end is not None:
        lines = _lines(text)
        first = 1 if line_start is None else int(line_start)
        if first < 1 or (line_end is not None and line_end < first):
            raise InputError("lines count from 1, and line_end cannot come before line_start")
        if first > max(len(lines), 1):
            raise InputError(f"{file.path}: has {len(lines)} lines, so there is no line {first}")
        text = "".join(lines[first - 1 : None if line_end is None else int(line_end)])
    _show(context, file, whole=file.exact and len(text) == len(file.content))
    return text


def find_files(context: ToolContext, glob: str, pattern: str | None = None) -> list[str] | list[dict[str, Any]]:
    """The paths that match a glob or, with a pattern, the lines in them that match it."""
    if not pattern:
        return [file.path for file in context.workspace.glob(glob)]
    found: dict[tuple[str, int], str] = {}
    file, lines = None, []
    for match in context.workspace.grep(pattern, glob):
        if match.file is not file:
            file, lines = match.file, match.file.content.split("\n")
            _show(context, file, whole=False)
        if (match.path, match.line) not in found:
            line = lines[match.line - 1]
            start = max(0, line.find(match.text) - _WIDEST_MATCH // 2) if len(line) > _WIDEST_MATCH else 0
            found[match.path, match.line] = line[start : start + _WIDEST_MATCH]
    return [{"path": path, "line": line, "content": content} for (path, line), content in found.items()]


def diff_files(context: ToolContext, filename: str, otherfilename: str) -> str:
    from difflib import unified_diff

    old, new = files = context.workspace.read(filename), context.workspace.read(otherfilename)
    before, after = _lines(old.content), _lines(new.content)
    if max(len(before), len(after)) > _MOST_LINES_COMPARED:
        raise InputError(f"files of more than {_MOST_LINES_COMPARED:,} lines are not compared")
    for file in files:
        _show(context, file, whole=False)
    diff = unified_diff(before, after, old.path, new.path)
    if text := "".join(line if line.endswith("\n") else line + "\n\\ No newline at end of file\n" for line in diff):
        return text
    if old.sha256 == new.sha256:
        return "The files are the same."
    return "The files have the same text, but differ in line ends, byte order mark, formatting or a redacted value."


def _show(context: ToolContext, file: File, whole: bool) -> None:
    context.saw(SeenFile(file.path, file.sha256, whole))
    for line in file.redactions:
        context.note(f"{file.path}:{line}: redacted a credential")


def _lines(text: str) -> list[str]:
    """Unlike `splitlines`, this agrees with editors and git on form feeds and Unicode separators."""
    *ended, last = text.split("\n")
    return [line + "\n" for line in ended] + ([last] if last else [])
