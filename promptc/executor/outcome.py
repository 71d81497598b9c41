"""What a task hands to the work around it."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field

from promptc.compiler.results import EachResult, StepResult, to_json
from promptc.compiler.scope import Scope
from promptc.executor.run import Place
from promptc.plan import Plan, SeenFile
from promptc.spec.model import Task


@dataclass(frozen=True)
class Outcome:
    result: StepResult | EachResult
    seen: Mapping[str, SeenFile] = field(default_factory=dict)
    structured: bool = False
    """The results of `each` are data, so as one text they are one JSON list."""
    for_caller: bool = False
    skip_reason: str = ""

    @property
    def text(self) -> str:
        return to_json(self.result.data, 2) if self.structured else self.result.text


RunTask = Callable[[Task, Scope, Plan | None, Place], Awaitable[Outcome]]
