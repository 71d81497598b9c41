"""What a run gives."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from promptc.errors import RunError
from promptc.request import Usage
from promptc.workspace import Workspace

if TYPE_CHECKING:
    from promptc.answers.annotations import Annotation
    from promptc.answers.fences import Fence
    from promptc.executor.edits import Edit


@dataclass(frozen=True)
class Result:
    text: str
    data: Any = None
    edits: tuple["Edit", ...] = ()
    """Checked, and not written until `apply`."""
    finish_reason: str = "stop"
    """`stop`, `skipped`, `tool_calls` when `data` holds calls for the caller to answer, or `incomplete`."""
    usage: Usage = field(default_factory=Usage)
    tool_calls: tuple[dict[str, Any], ...] = ()
    """Every call that a model made, with `name` and `arguments`."""
    workspace: Workspace | None = field(default=None, repr=False, compare=False)
    skip_reason: str = ""
    """What a skipped spec gave to `skip`. It has been reported as a note."""

    @cached_property
    def annotations(self) -> list["Annotation"]:
        if "::" not in self.text:
            return []
        from promptc.answers.annotations import read_annotations

        return read_annotations(self.text)

    @cached_property
    def fences(self) -> list["Fence"]:
        if "```" not in self.text and "~~~" not in self.text:
            return []
        from promptc.answers.fences import read_fences

        return read_fences(self.text)

    def apply(self) -> "Result":
        """Writes the edits, all or none."""
        if not self.edits or self.workspace is None:
            return self
        from promptc.executor.edits import apply_edits

        return replace(self, edits=apply_edits(self.edits, self.workspace, lambda _: None))

    def to_json(self) -> dict[str, Any]:
        return {
            "text": self.text,
            "data": self.data,
            "edits": [edit.to_json() for edit in self.edits],
            "annotations": [annotation.to_json() for annotation in self.annotations],
            "fences": [fence.to_json() for fence in self.fences],
            "finishReason": self.finish_reason,
            "usage": usage_json(self.usage),
        }


def usage_json(usage: Usage) -> dict[str, Any]:
    return {
        "inputTokens": usage.input_tokens,
        "outputTokens": usage.output_tokens,
        "cost": usage.cost,
        "calls": usage.calls,
    }


class IncompleteError(RunError):
    """Some items of `each` failed."""

    text: str = ""
    data: Any = None
    result: Result
    """What the items that finished gave, with their edits."""
