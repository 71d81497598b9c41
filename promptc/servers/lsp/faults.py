"""The checker's faults and a run's findings, as diagnostics."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from lsprotocol import types

from promptc.compiler.scope import Project
from promptc.errors import Fault, InputError, Position
from promptc.evals.suite import read_suite
from promptc.servers.lsp.buffer import Buffer
from promptc.spec.reader import spec_id
from promptc.workspace import Workspace

_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "notice": types.DiagnosticSeverity.Information,
}
_LINE_END = 2**31 - 1


def spec_diagnostics(buffer: Buffer, project: Project) -> list[types.Diagnostic]:
    own = project.library.name(buffer.path)
    faults = [fault for fault in project.library.clashes() if fault.position and fault.position.path == own]
    try:
        faults += read_suite(buffer.load(project).spec, project).faults
    except InputError as error:
        faults += error.faults
    return [fault_diagnostic(fault, buffer, own) for fault in faults]


def fault_diagnostic(fault: Fault, buffer: Buffer, own: str = "") -> types.Diagnostic:
    """A fault in another file is shown where this one names that file, or else on its first line."""
    at, message = fault.position, "\n".join(filter(None, (fault.message, fault.hint)))
    place = buffer.range_of(at if at and at.path == own else Position(own, length=len(buffer.lines[0])))
    if at and at.path != own:
        message = f"{at}: {message}"
        if named := re.search(rf"(?<![\w.-]){re.escape(spec_id(at.path))}(?![\w-])", buffer.text):
            place = buffer.range(*named.span())
    return types.Diagnostic(place, message, _SEVERITIES["error"], source="promptc")


def finding_diagnostics(
    spec: str, annotations: Iterable[Mapping[str, Any]], workspace: Workspace
) -> dict[Path, list[types.Diagnostic]]:
    """The model chose each path, so only those that the workspace allows are kept. The rest stay in the answer."""
    found: dict[Path, list[types.Diagnostic]] = {}
    for each in annotations:
        try:
            path = workspace.resolve(each["file"] or ".")
        except InputError:
            continue
        if path.is_file():
            first, last = (min(max(line or 1, 1), _LINE_END) - 1 for line in (each["line"], each["endLine"]))
            place = types.Range(types.Position(first, 0), types.Position(max(first, last), _LINE_END))
            message = ": ".join(filter(None, (each.get("title"), each["message"]))) or each["severity"]
            found.setdefault(path, []).append(
                types.Diagnostic(place, message, _SEVERITIES[each["severity"]], each.get("code"), source=spec)
            )
    return found
