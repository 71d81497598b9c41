"""Holds a run's result to a check."""

import json
import math
import re
import runpy
import unicodedata
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from promptc.compiler.program import Program
from promptc.compiler.prompt import message_texts
from promptc.compiler.results import to_json
from promptc.compiler.scope import Project
from promptc.errors import PromptcError, RunError
from promptc.evals.cases import Case, Check, Verdict
from promptc.evals.check_reader import python_code, python_file
from promptc.evals.values import beside
from promptc.executor.execute import execute
from promptc.executor.functions import call_function
from promptc.executor.options import RunOptions
from promptc.executor.result import Result
from promptc.plan import Plan
from promptc.request import Usage
from promptc.workspace import matches

Finding = tuple[bool, str]
"""Whether a check holds, and what was seen."""

_TEXT: dict[str, Callable[[str, Any], object]] = {
    "keyword": lambda text, value: _folded(value) in _folded(text),
    "forbidden": lambda text, value: _folded(value) not in _folded(text),
    "contains": lambda text, value: value in text,
    "icontains": lambda text, value: _folded(value) in _folded(text),
    "contains-all": lambda text, values: all(value in text for value in values),
    "contains-any": lambda text, values: any(value in text for value in values),
    "regex": lambda text, value: re.search(value, text),
}
_EXACT: dict[str, Callable[[str, str], bool]] = {"equals": str.__eq__, "starts-with": str.startswith}


@dataclass
class Examiner:
    case: Case
    plan: Plan
    result: Result
    cost: float | None
    seconds: float
    project: Project
    options: RunOptions
    judge: str | None
    judging: Usage

    @property
    def answer(self) -> str:
        return "\n\n".join(filter(None, [self.result.text, *(edit.diff() for edit in self.result.edits)]))

    async def verdict(self, check: Check) -> Verdict:
        """A check that cannot be made is an error, with `not-` too."""
        try:
            holds, reason = await self._finding(check)
        except PromptcError as error:
            return Verdict(str(check), "error", str(error))
        return Verdict(str(check), "passed" if holds != check.negated else "failed", reason)

    async def _finding(self, check: Check) -> Finding:
        result, options = self.result, check.options
        match check.kind:
            case "equals" | "starts-with" if isinstance(check.value, str):
                holds = _EXACT[check.kind](result.text, check.value)
                nearly = not holds and _EXACT[check.kind](result.text.strip(), check.value.strip())
                return holds, "they differ only in white space at the ends" * nearly
            case "equals" | "is-json":
                return _json_finding(check, result.text)
            case "cost":
                if self.cost is None:
                    raise RunError("the model's price is not known")
                return self.cost <= options["threshold"], f"it cost ${self.cost:.6f}"
            case "latency":
                return self.seconds * 1000 <= options["threshold"], f"it took {self.seconds * 1000:,.0f} ms"
            case "calls-tool":
                return _tool_finding(check, result)
            case "edits-file":
                edits = [edit for edit in result.edits if _is_path(edit.path, options)]
                seen = ", ".join(edit.path for edit in result.edits) or "nothing"
                return any((check.value or "") in edit.after for edit in edits), f"it edits {seen}"
            case "has-finding":
                return _annotation_finding(check, result)
            case "python":
                return await self._python(check)
            case "rubric" | "fact":
                return await self._judged(check)
        return bool(_TEXT[check.kind](result.text, check.value)), ""

    async def _judged(self, check: Check) -> Finding:
        given = {"answer": self.answer if self.answer.strip() else "(empty)", check.kind: check.value}
        try:
            judge = Program(self.project.library.get(f"judge_{check.kind}"), self.project)
            result = await execute(judge.compile(given, model=self.judge), self.options)
        except PromptcError as error:
            raise RunError(f"the judge failed: {error}") from None
        self.judging += result.usage
        match result.data:
            case {"pass": bool(passed), "reason": str(reason)}:
                return passed, reason
        raise RunError("the judge gave no 'pass' and 'reason'")

    async def _python(self, check: Check) -> Finding:
        def run() -> Any:
            names: dict[str, Any] = {}
            if file := python_file(check.value):
                names = runpy.run_path(str(beside(file[0], self.case.folder, self.project)))
                if file[1] not in names:
                    raise RunError(f"{file[0]} has no function '{file[1]}'")
            else:
                exec(python_code(check.value), names)
            context = {
                "vars": dict(self.plan.scope.variables),
                "prompt": "\n\n".join(message_texts(self.plan.messages)),
                "test": dict(self.case.given),
                "toolCalls": list(self.result.tool_calls),
            }
            value = names[file[1] if file else "get_assert"](self.result.text, self.result.to_json() | context)
            return True if isinstance(value, re.Match) else value

        return _python_finding(await call_function(run, {}, raw=True), check.options.get("threshold"))


def _folded(text: str) -> str:
    """An accent is the same whether it is one character or two."""
    return unicodedata.normalize("NFC", text.casefold())


def _python_finding(value: Any, least: float | None) -> Finding:
    if isinstance(value, str):
        with suppress(ValueError, RecursionError):
            value = json.loads(value if value.startswith("{") else value.lower())
    match value:
        case bool():
            return value, ""
        case int() | float() if math.isfinite(value):
            return value > 0 if least is None else value >= least, f"its score is {value:g}"
        case {"pass": bool(passed)} | {"pass_": bool(passed)}:
            reason, score = str(value.get("reason", "")), value.get("score")
            if least is not None and isinstance(score, int | float) and not score >= least:
                return False, "; ".join(filter(None, (f"its score is {score:g}", reason)))
            return passed, reason
    raise RunError(f"it gave {value!r:.80}, and not true, false, a score or a mapping with 'pass'")


def _json_finding(check: Check, text: str) -> Finding:
    from promptc.answers.data import parse_json, schema_faults

    try:
        data = parse_json(text)
    except ValueError as error:
        return False, f"not JSON: {error}"
    if check.kind == "equals":
        return not schema_faults(data, {"const": check.value}), ""
    faults = schema_faults(data, check.value or {})
    return not faults, "; ".join(faults)


def _tool_finding(check: Check, result: Result) -> Finding:
    def fits(call: Mapping[str, Any]) -> bool:
        given = call["arguments"] if isinstance(call["arguments"], dict) else {}
        wanted = check.options.get("with", {}).items()
        return check.value in (None, call["name"]) and all(pair in given.items() for pair in wanted)

    seen = ", ".join(f"{call['name']} {to_json(call['arguments']):.100}" for call in result.tool_calls[:10])
    return any(map(fits, result.tool_calls)), f"it called {seen or 'no tool'}"


def _annotation_finding(check: Check, result: Result) -> Finding:
    options, line = check.options, check.options.get("line")
    holds = any(
        _is_path(found.file or "", options)
        and options.get("severity", found.severity) == found.severity
        and (line is None or (found.line or 0) <= line <= (found.end_line or found.line or 0))
        and (check.value or "").casefold() in found.message.casefold()
        for found in result.annotations
    )
    seen = ", ".join(f"{found.severity} at {found.file}:{found.line}" for found in result.annotations[:10])
    return holds, f"it found {seen or 'nothing'}"


def _is_path(path: str, options: Mapping[str, Any]) -> bool:
    path, wanted = path.removeprefix("./"), options.get("path")
    return wanted is None or path == wanted.removeprefix("./") or matches(path, wanted)
