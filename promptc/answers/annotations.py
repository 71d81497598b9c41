"""Findings in the form of GitHub's workflow commands: `::error file=…,line=…::message`."""

import re
from dataclasses import dataclass
from typing import Any, Literal

from promptc.answers.fences import read_fences
from promptc.answers.labels import read_info, read_label

Severity = Literal["error", "warning", "notice"]

_SEVERITIES: dict[str, Severity] = {"error": "error", "warning": "warning", "notice": "notice", "info": "notice"}
_COMMAND = re.compile(
    r"^[ \t>]*+(?:(?:[-*+]|\d{1,4}[.)])[ \t]++)?(`|\*\*)?::(error|warning|notice|info)(?:[ \t]([^\n]*?))?::(.*)",
    re.MULTILINE | re.IGNORECASE | re.ASCII,
)
_FIELD = re.compile(
    r"(?:^|,\s?|\s)(file|line|end_?line|col|column|end_?col(?:umn)?|title|code) ?=|,\s?(\w{1,30})=", re.IGNORECASE
)
_ESCAPES = {"%25": "%", "%0A": "\n", "%0D": "\r", "%3A": ":", "%2C": ","}
_NUMBERS = re.compile(r"\[?L?(\d{1,9})\]?(?: ?[-–] ?L?(\d{1,9}))?")


@dataclass(frozen=True)
class Annotation:
    severity: Severity
    file: str | None
    line: int | None
    end_line: int | None
    message: str
    title: str | None = None
    code: str | None = None
    column: int | None = None
    end_column: int | None = None

    def to_json(self) -> dict[str, Any]:
        always = {"severity": self.severity, "file": self.file, "line": self.line, "endLine": self.end_line}
        optional = {"title": self.title, "code": self.code, "column": self.column, "endColumn": self.end_column}
        return {**always, "message": self.message, **{key: value for key, value in optional.items() if value}}


def read_annotations(text: str) -> list[Annotation]:
    """Every finding in an answer, in order. One that is repeated counts once."""
    return list(dict.fromkeys(map(_annotation, _COMMAND.finditer(_outside_files(text)))))


def _outside_files(text: str) -> str:
    """A script that the answer writes may hold workflow commands of its own."""
    text = text.replace("\r\n", "\n")
    parts, offset = [], 0
    for fence in read_fences(text):
        # A review may also put its findings in a fence under the name of the file that they are about.
        is_file = read_label(fence.label) or read_info(fence.info)
        if is_file and fence.closed and _COMMAND.sub("", fence.content).strip():
            parts.append(text[offset : fence.start])
            offset = fence.end
    return "".join(parts) + text[offset:]


def _annotation(command: re.Match[str]) -> Annotation:
    wrapper, severity, properties, message = command.groups("")
    parts = _FIELD.split(properties)
    fields = {
        name.lower().replace("_", "").replace("column", "col"): _unescaped(value.strip(" ,\"'`"), "%(25|0A|0D|3A|2C)")
        for name, value in zip(parts[1::3], parts[3::3], strict=True)
        if name
    }
    line, range_end = _numbers(fields.get("line", ""))
    end_line = _numbers(fields.get("endline", ""))[0] or range_end
    line = line or end_line
    return Annotation(
        _SEVERITIES[severity.lower()],
        fields.get("file", "").replace("\\", "/").removeprefix("./") or None,
        line,
        max(line, end_line or line) if line else None,
        _unescaped(message.strip().removesuffix(wrapper), "%(25|0A|0D)"),
        fields.get("title") or None,
        fields.get("code") or None,
        _numbers(fields.get("col", ""))[0],
        _numbers(fields.get("endcol", ""))[0],
    )


def _numbers(value: str) -> tuple[int | None, int | None]:
    found = _NUMBERS.fullmatch(value)
    return (int(found[1]) or None, int(found[2] or 0) or None) if found else (None, None)


def _unescaped(text: str, escapes: str) -> str:
    return re.sub(escapes, lambda found: _ESCAPES[found[0]], text)
