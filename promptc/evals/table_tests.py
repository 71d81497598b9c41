"""The rows of a table as tests. Besides its own columns it reads promptfoo's `__expected` and `__description`."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from promptc.compiler.variables import spec_parameters
from promptc.documents.validation import load_schema
from promptc.errors import InputError, Position, suggest
from promptc.spec.model import Spec
from promptc.workspace.headers import folded
from promptc.workspace.tables import read_rows

_LISTS = ("files", "keywords", "forbidden", "rubrics", "facts")
_OWN = ("description", *_LISTS, "asserts")
_EXPECTED = re.compile(r"__expected\d*", re.IGNORECASE)
_REMARK = re.compile(r"id|notes?|comments?|remarks?|metadata:.*")
_ASSERT = re.compile(r"([a-z]+(?:-[a-z]+)*)(?:\((\d+(?:\.\d+)?)\))?(?::(.*))?", re.DOTALL)
_JUDGED = {"llm-rubric": "rubrics", "grade": "rubrics", "factuality": "facts"}
_PROMPTFOO_ONLY = re.compile(
    r"(not-)?(javascript|fn|eval|ruby|webhook|similar|levenshtein|classifier|moderation|llm-rubric|factuality|bleu"
    r"|g-eval|perplexity|(is|i?contains|context|rouge|answer|model-graded|perplexity)-.+)"
)


def table_tests(path: Path, name: str, spec: Spec) -> Iterator[tuple[Position, dict[str, Any]]]:
    parameters = spec_parameters(spec)
    rows = list(read_rows(path, name, [*parameters, *_OWN, "__expected", "__expected1"]))
    asserts = [cell for row in rows for column, cell in row.values.items() if _holds_asserts(column)]
    read_by_asserts = set(re.findall(r"\w+", "\n".join(cell for cell in asserts if re.search("{[{%]|vars", cell))))
    names = {folded(key): key for key in (*_OWN, *parameters)}
    for row in rows:
        at, test = Position(name, row.line), dict[str, Any](vars={})
        for column, cell in row.values.items():
            key = column if column in parameters else names.get(folded(column), column)
            if not cell.strip():
                continue
            if _EXPECTED.fullmatch(column):
                _add_assert(test, cell.strip(), at)
            elif column.casefold() == "__description" or (key == "description" and key not in parameters):
                test["description"] = cell
            elif key in _OWN and (key not in parameters or key == "files"):
                for line in filter(None, map(str.strip, cell.splitlines())):
                    _add_assert(test, line, at) if key == "asserts" else test.setdefault(key, []).append(line)
            elif key in parameters or key in read_by_asserts or "*" in spec.task.uses:
                if test["vars"].setdefault(key, cell) != cell:
                    raise InputError(f"two columns give '{key}' a value", at, "remove one of them")
            elif not _REMARK.fullmatch(folded(column)):
                known = [*parameters, *_OWN, "notes"]
                hint = suggest(column, known) or f"the columns can be: {', '.join(known)}"
                raise InputError(f"the column '{column}' is neither a variable of {spec.id} nor a check", at, hint)
        yield at, test


def _holds_asserts(column: str) -> bool:
    return bool(_EXPECTED.fullmatch(column)) or folded(column) == "asserts"


def _add_assert(test: dict[str, Any], text: str, at: Position) -> None:
    """`TYPE: VALUE` or `TYPE(THRESHOLD)`. Any other text is what the answer must equal."""
    found = _ASSERT.fullmatch(text)
    kind, threshold, value = found.groups() if found else ("", None, None)
    entry: dict[str, Any] = {"type": "equals", "value": text}
    if re.fullmatch(r"file://.+\.py(:\w+)?", text):
        entry["type"] = "python"
    elif kind in _JUDGED and value is not None:
        test.setdefault(_JUDGED[kind], []).append(value.strip())
        return
    elif kind in load_schema("spec")["$defs"]["assert"]["properties"]["type"]["enum"]:
        entry = {"type": kind, "value": value and value.strip()}
        entry |= {"threshold": float(threshold)} if threshold else {}
    elif text != kind.partition("-")[0] and _PROMPTFOO_ONLY.fullmatch(kind):
        raise InputError(f"promptc has no assert '{kind}'", at, f"to compare with this text, write equals: {text:.40}")
    test.setdefault("asserts", []).append(entry)
