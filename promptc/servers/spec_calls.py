"""A spec as another program calls it: the arguments that it takes, and its result as JSON."""

import os
import re
from collections.abc import Mapping
from typing import Any

from promptc.chat.turn import workspace_files
from promptc.compiler.program import Program
from promptc.executor.result import Result
from promptc.plan import Plan
from promptc.spec.model import Call, Each, Task
from promptc.spec.values import fit_value

FILES_SCHEMA = {"type": "array", "items": {"type": "string"}}


def takes_files(program: Program) -> bool:
    """Whether the spec, or what it calls, may read `files`."""

    def reads(task: Task) -> bool:
        inner = [*task.steps, *([task.action.task] if isinstance(task.action, Each) else [])]
        return bool(task.files) or "files" in task.uses or isinstance(task.action, Call) or any(map(reads, inner))

    return "files" not in program.parameters and reads(program.spec.task)


def compile_call(program: Program, variables: Mapping[str, Any], files: Any, model: str | None = None) -> Plan:
    """`files` is a list of paths and globs, or one text that holds them."""
    names = _split(files, program) if isinstance(files, str) else fit_value(files or [], FILES_SCHEMA, "'files'")
    return program.compile(variables, workspace_files(names, program.project), model=model)


def result_json(result: Result) -> dict[str, Any]:
    """What `run --json` prints, with a diff in each edit. The diffs hold none of the old files' credentials."""
    hides = result.workspace is None or result.workspace.redact
    edits = [edit.to_json() | {"diff": (edit.redacted() if hides else edit).diff()} for edit in result.edits]
    return result.to_json() | {"edits": edits}


def _split(text: str, program: Program) -> list[str]:
    text = text.strip()
    if text and os.path.lexists(program.project.folder / text):
        return [text]
    if re.match(r'\[\s*["\]]', text):
        return list(fit_value(text, FILES_SCHEMA, "'files'"))
    # A comma inside braces belongs to a glob.
    return [quoted or word for quoted, word in re.findall(r'"([^"]+)"|((?:\{[^{}\s]*\}|[^\s,])+)', text)]
