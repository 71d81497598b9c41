"""A test and its outcome, as data."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from promptc.errors import Fault, Position
from promptc.request import Usage

Status = Literal["passed", "failed", "error"]


@dataclass(frozen=True)
class Check:
    kind: str
    """An assert's type without `not-`, or `keyword`, `forbidden`, `rubric` or `fact`."""
    value: Any = None
    negated: bool = False
    options: Mapping[str, Any] = field(default_factory=dict)
    source: str = ""
    """The code of a `python` assert."""

    def __str__(self) -> str:
        facts = [] if self.value is None else [repr(self.value)]
        facts += [f"{key}={value!r}" for key, value in self.options.items()]
        return " ".join(["not-" * self.negated + self.kind, *facts])


@dataclass(frozen=True)
class Case:
    name: str
    """No other test of its spec has it."""
    position: Position
    folder: Path
    """Of the file that holds it."""
    given: Mapping[str, Any]
    """The test as it was written."""
    checks: tuple[Check, ...] = ()
    faults: tuple[Fault, ...] = ()
    """Why it cannot run."""
    for_checks: frozenset[str] = frozenset()
    """The variables that its asserts read, which the spec need not know."""


@dataclass(frozen=True)
class Verdict:
    check: str
    status: Status
    reason: str = ""


@dataclass(frozen=True)
class Trial:
    """One run of one test."""

    spec: str
    test: str
    position: Position
    model: str | None = None
    """What `--model` named."""
    repeat: int = 0
    verdicts: tuple[Verdict, ...] = ()
    answer: str = ""
    """With the edits that it proposes."""
    usage: Usage = field(default_factory=Usage)
    """Without the judges. In a replay, this and `seconds` are as they were recorded."""
    seconds: float = 0.0
    judging: Usage = field(default_factory=Usage)
    source: Literal["live", "replayed", "scripted"] = "live"
    faults: tuple[Fault, ...] = ()
    """What is wrong with the spec or the test itself."""

    @property
    def status(self) -> Status:
        found = {verdict.status for verdict in self.verdicts}
        return "error" if "error" in found or not found else "failed" if "failed" in found else "passed"

    @property
    def problems(self) -> list[str]:
        return [str(fault) for fault in self.faults] + [
            ": ".join(filter(None, (verdict.check and f"{verdict.status} {verdict.check}", verdict.reason)))
            for verdict in self.verdicts
            if verdict.status != "passed"
        ]


def listed(value: Any) -> list[Any]:
    """A key that takes one entry or a list."""
    return value if isinstance(value, list) else [] if value is None else [value]
