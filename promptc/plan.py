"""The Plan: all that a run will send and do, as frozen data."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from promptc.request import Message, Request


@dataclass(frozen=True)
class SeenFile:
    """A file that was read for a model. Edits to it are checked against this."""

    path: str
    sha256: str | None
    """Of the bytes on disk. None for a file that was too large to read to its end."""
    whole: bool
    """Whether the model saw all of it, unchanged."""


@dataclass(frozen=True)
class BlockUse:
    """What one `def` or `defData` block put into the request."""

    name: str
    text: str
    flex: float | None = None


@dataclass(frozen=True)
class Cut:
    """Text of a block that the model does not see."""

    block: str
    path: str | None
    reason: Literal["flex", "maxTokens", "slice"]
    kept_lines: int
    left_out: bool = False
    """The whole file was left out."""


@dataclass(frozen=True)
class Screened:
    """Text that must pass the prompt injection check before it is sent."""

    block: str
    text: str
    required: bool


@dataclass(frozen=True)
class SystemUse:
    id: str
    why: str


@dataclass(frozen=True)
class AnswerRules:
    """How the answer to a request is checked and read."""

    schema: Mapping[str, Any] | None = None
    reads_edits: bool = False
    edits: tuple[str, ...] | None = None
    """The globs that it may write. None allows any file that is not protected."""
    file_schemas: Mapping[str, Mapping[str, Any]] | None = None
    checked_for_harm: bool = False


@dataclass(frozen=True)
class Origin:
    """The spec and inputs of a plan, for the parts that are rendered while it runs: tools and later steps."""

    path: str
    sha256: str
    vars: Mapping[str, Any]
    files: tuple[str | Mapping[str, str], ...]
    """Paths, or `path` and `content` of what is not on disk."""
    model: str | None = None


@dataclass(frozen=True)
class Plan:
    """One task. `steps` run first, then the action."""

    id: str
    action: Literal["prompt", "text", "run", "python", "call", "each", "steps", "skip", "fail"]
    request: Request | None = None
    answer: AnswerRules = AnswerRules()
    text: str = ""
    """What `text` gives, the target of `python` or `call`, or why an item of `each` cannot be compiled."""
    argv: tuple[str, ...] = ()
    steps: tuple["Plan", ...] = ()
    items: tuple["Plan", ...] = ()
    """A plan for each item of `each`, or the plan of the spec that `call` names."""
    pending: bool = False
    """The action depends on a step, so this is a preview with placeholders. It is compiled again when reached."""
    writes: bool = False
    encoding: str = "o200k_base"
    ceiling: int | None = None
    window: int | None = None
    """The most input tokens that a later turn may have."""
    servers: tuple[str, ...] = ()
    """MCP servers and OpenAPI services, whose tools are known only once they are reached."""
    system: tuple[SystemUse, ...] = ()
    blocks: tuple[BlockUse, ...] = ()
    cuts: tuple[Cut, ...] = ()
    seen: tuple[SeenFile, ...] = ()
    screened: tuple[Screened, ...] = ()
    notes: tuple[str, ...] = ()
    origin: Origin | None = None
    """Set on a plan that was read from JSON."""
    live: Any = field(default=None, compare=False, repr=False)
    """What the compiler had in hand and JSON cannot hold: the items of `each`, or the arguments of `python`."""
    scope: Any = field(default=None, compare=False, repr=False)
    """On a whole spec's plan, until it is saved: the compiler's scope."""

    @property
    def messages(self) -> list[Message]:
        """The messages of the spec's own request. For `each` and `call`, those of the first request under it."""
        if self.request:
            return self.request.messages
        inner = self.items or self.steps[-1:]
        return inner[0].messages if inner and self.action in ("each", "call", "steps") else []

    @property
    def model(self) -> str | None:
        return self.request.model if self.request else None

    @cached_property
    def tokens(self) -> int:
        """The input tokens of the first request of every task. Counted on demand, which loads the tokenizer."""
        from promptc.compiler.tokens import count_request

        asked = self.request
        own = count_request(asked.messages, asked.native_tools, asked.schema, self.encoding) if asked else 0
        return own + sum(plan.tokens for plan in (*self.steps, *self.items))

    def walk(self) -> Iterator["Plan"]:
        """Every task, in the order in which they start."""
        for step in self.steps:
            yield from step.walk()
        yield self
        for item in self.items:
            yield from item.walk()
