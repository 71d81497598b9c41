"""One call to a model, as plain data: what is asked, and what comes back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from promptc.errors import RunError

WITHHELD = "(withheld)"
"""In a saved plan, in place of a key that a spec spells out."""

Message = dict[str, Any]
"""An OpenAI-style message. Its content is a string, or a list of text, image, file and audio parts."""

Api = Literal["chat", "responses", "completion", "embedding", "image"]


@dataclass(frozen=True)
class Connection:
    """An endpoint and key that a spec names.

    A field may hold `${env:NAME}` or `${env:NAME:default}`. References are resolved only when the call is made, so
    a plan holds no key, and so that the origin of each value can decide where a key may go.
    """

    kind: Literal["key", "anonymous", "entra"] = "key"
    endpoint: str | None = None
    api_key: str | None = field(default=None, repr=False)
    api_version: str | None = None
    organization: str | None = None


@dataclass(frozen=True)
class ToolSchema:
    """A tool as the model sees it."""

    name: str
    description: str
    parameters: Mapping[str, Any]
    strict: bool = False


@dataclass(frozen=True)
class Request:
    model: str
    """`provider:model` or a litellm id. Still an alias when nothing serves it, which only a call minds."""
    messages: list[Message]
    options: Mapping[str, Any] = field(default_factory=dict)
    """As a spec spells them: `temperature`, `topP`, `maxTokens`, `seed`, `stop`, `reasoningEffort`, `topK`,
    `frequencyPenalty`, `presencePenalty`, `toolChoice`, `parallelToolCalls`, `responseFormat`, and `extraBody` for
    fields that go into the provider's request as they are."""
    tools: tuple[ToolSchema, ...] = ()
    prompted_tools: bool = False
    """The model has no native tool calls: the messages describe the tools, and calls are read from its text."""
    schema: Mapping[str, Any] | None = None
    """For the provider's structured output. None where the messages ask for the schema instead."""
    api: Api = "chat"
    connection: Connection | None = None

    @property
    def native_tools(self) -> tuple[ToolSchema, ...]:
        """The tools that are sent beside the messages."""
        return () if self.prompted_tools else self.tools


@dataclass(frozen=True)
class Usage:
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = 0.0
    """In US dollars. None when a model's price is not known."""
    calls: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            None if self.cost is None or other.cost is None else self.cost + other.cost,
            self.calls + other.calls,
        )


Obstacle = Literal["busy", "unusable"]
"""A provider that asks for fewer calls, or one that no request can get through to."""


class CallError(RunError):
    """A call that failed."""

    obstacle: Obstacle | None = None
    """Set when the cause is not this request."""
    usage: Usage | None = None
    """Set when it is billed all the same, as an answer that was cut short is."""


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: str
    """JSON as the model wrote it, which may be broken."""


@dataclass(frozen=True)
class Reply:
    """A complete answer. One that was cut short or filtered is an error instead."""

    text: str
    tool_calls: tuple[ToolCall, ...] = ()
    finish_reason: str = "stop"
    usage: Usage = Usage()
    data: Any = None
    """The vectors of an embedding call, or the images of an image call."""
    carried: Mapping[str, Any] = field(default_factory=dict)
    """Fields that the provider wants back in this turn's assistant message, such as signed thinking blocks."""
