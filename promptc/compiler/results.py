"""The result of a step as templates see it, and its placeholder until the step has run."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

from promptc.compiler.answer_text import AnswerText
from promptc.spec.flow import RESULT_FIELDS


@dataclass(frozen=True)
class StepResult:
    TEMPLATE_FIELDS: ClassVar = RESULT_FIELDS

    text: str = ""
    data: Any = None
    skipped: bool = False
    item: Any = None
    """Under `each`, the item that this is the result for."""

    @classmethod
    def of_text(cls, text: str) -> "StepResult":
        """Text that is a JSON object or list is data too."""
        try:
            return cls(text, json.loads(text) if text.lstrip().startswith(("{", "[")) else None)
        except (ValueError, RecursionError):
            return cls(text)

    @property
    def bare(self) -> str:
        return AnswerText(self.text).bare

    def __bool__(self) -> bool:
        return bool(self.text.strip() if self.data is None else self.data)

    def __str__(self) -> str:
        return self.text


class Skip(list[Any]):
    """What `skip` gives: false to `if`, and to `each` a reason to be skipped rather than to give no results."""

    reason = ""


class EachResult(list[StepResult]):
    """The results of `each`, in order. As a whole it has `text` and `data` too, without the skipped items."""

    skipped = False

    @property
    def text(self) -> str:
        return "\n\n".join(result.text for result in self if not result.skipped)

    @property
    def data(self) -> list[Any]:
        return [result.text if result.data is None else result.data for result in self if not result.skipped]

    @property
    def bare(self) -> str:
        return "\n\n".join(result.bare for result in self if not result.skipped)

    def __str__(self) -> str:
        return self.text


class Placeholder:
    """Stands for any value, and for any part of it."""

    def __init__(self, name: str) -> None:
        self._name = name

    def part(self, key: object) -> "Placeholder":
        return Placeholder(f"{self._name}.{key}" if isinstance(key, str) else f"{self._name}[{key}]")

    def __call__(self, *_: Any, **__: Any) -> "Placeholder":
        return self

    def __iter__(self) -> Iterator["Placeholder"]:
        yield self.part(...)

    def __getitem__(self, key: object) -> "Placeholder":
        return self.part(...)

    def __lt__(self, _: object) -> bool:
        return True

    __le__ = __gt__ = __ge__ = __lt__

    def __len__(self) -> int:
        return 1

    def __repr__(self) -> str:
        return f"⟨{self._name.replace('[Ellipsis]', '[…]')}, once it has run⟩"


def to_json(value: Any, indent: int | None = None) -> str:
    """JSON for any value that a template can hold."""
    return json.dumps(value, indent=indent, ensure_ascii=False, default=_plain)


def _plain(value: Any) -> Any:
    if isinstance(value, StepResult):
        return value.text if value.data is None else value.data
    if isinstance(value, Mapping):
        return dict(value)
    return list(value) if isinstance(value, Iterator | set | range) else str(value)
