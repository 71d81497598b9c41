"""Findings as SARIF, JSON or CSV."""

import csv
import io
import json
from collections.abc import Callable, Sequence
from typing import Any
from urllib.parse import quote

from promptc.answers.annotations import Annotation
from promptc.errors import InputError

_COLUMNS = ("severity", "file", "line", "endLine", "message", "title", "code", "column", "endColumn")
_LEVELS = {"error": "error", "warning": "warning", "notice": "note"}


def annotation_report(annotations: Sequence[Annotation], suffix: str) -> str:
    """The text of a report file with this suffix. Its line ends are final, so write it with `newline=""`."""
    write = _WRITERS.get(suffix.lower())
    if write is None:
        raise InputError(f"findings cannot be written as '{suffix}'", hint=f"use {', '.join(REPORT_SUFFIXES)}")
    return write(annotations)


def _json(annotations: Sequence[Annotation]) -> str:
    return json.dumps([each.to_json() for each in annotations], indent=2, ensure_ascii=False) + "\n"


def _csv(annotations: Sequence[Annotation]) -> str:
    out = io.StringIO()
    writer = csv.DictWriter(out, _COLUMNS)
    writer.writeheader()
    writer.writerows({key: spreadsheet_cell(value) for key, value in each.to_json().items()} for each in annotations)
    return out.getvalue()


def spreadsheet_cell(value: object) -> object:
    """A leading apostrophe keeps a spreadsheet from running the text as a formula."""
    risky = isinstance(value, str) and (value.startswith(("\t", "\r")) or value.lstrip().startswith(tuple("=+-@")))
    return f"'{value}" if risky else value


def _sarif(annotations: Sequence[Annotation]) -> str:
    results = [_result(each) for each in annotations]
    rules = [{"id": rule} for rule in dict.fromkeys(result["ruleId"] for result in results)]
    log = {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": {"driver": {"name": "promptc", "rules": rules}}, "results": results}],
    }
    return json.dumps(log, indent=2, ensure_ascii=False) + "\n"


def _result(annotation: Annotation) -> dict[str, Any]:
    result: dict[str, Any] = {
        "ruleId": annotation.code or annotation.title or "finding",
        "level": _LEVELS[annotation.severity],
        "message": {"text": annotation.message or annotation.title or annotation.severity},
    }
    if annotation.file:
        place: dict[str, Any] = {"artifactLocation": {"uri": quote(annotation.file, errors="replace")}}
        if annotation.line:
            region = {
                "startLine": annotation.line,
                "endLine": annotation.end_line,
                "startColumn": annotation.column,
                # SARIF's end column is the one after the last character.
                "endColumn": annotation.end_column and annotation.end_column + 1,
            }
            place["region"] = {key: value for key, value in region.items() if value}
        result["locations"] = [{"physicalLocation": place}]
    return result


_WRITERS: dict[str, Callable[[Sequence[Annotation]], str]] = {".sarif": _sarif, ".json": _json, ".csv": _csv}
REPORT_SUFFIXES = tuple(_WRITERS)
