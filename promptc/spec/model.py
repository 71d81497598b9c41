"""A spec after reading: the same for every file format."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from promptc.documents.document import Document
from promptc.errors import Position, Source
from promptc.request import Api, Connection


@dataclass(frozen=True)
class TemplateOptions:
    engine: Literal["jinja", "mustache"] = "jinja"
    undefined: Literal["error", "empty"] = "error"
    first_role: str = "user"


@dataclass(frozen=True)
class NameUse:
    """The first place where a template reads a name that it does not set itself."""

    template: "Template"
    line: int
    name: str
    guarded: bool = False
    """The template copes without it, through `default` or `is defined`."""
    attribute: str | None = None

    @property
    def position(self) -> Position:
        return self.template.position(self.line, self.name)


@dataclass(frozen=True, eq=False)
class Template:
    """Template text, and where it stands in its file."""

    text: str
    source: Source
    start: int = 0
    options: TemplateOptions = TemplateOptions()
    expression: bool = False
    """The text is one expression with no braces, and gives a value of any type."""
    uses: dict[str, NameUse] = field(default_factory=dict, repr=False)
    """Filled by analysis, includes and all. The key `*` means that the template may read any variable."""
    compiled: dict[str, Any] = field(default_factory=dict, repr=False)
    """The engine's code for it, kept between renders."""
    written: str | None = field(default=None, repr=False)
    """The Mustache that the Jinja in `text` stands for, line for line."""
    redactions: tuple[int, ...] = ()
    """The lines of an included file from which a credential was taken."""

    def position(self, line: int, word: str = "") -> Position:
        """Where a line of the template, or a word on it, stands in the file."""
        lines = (self.written or self.text).split("\n")
        line = min(max(line, 1), len(lines))
        text = lines[line - 1]
        opening = len(re.split(r"\{[{%]", text, maxsplit=1)[0])
        found = re.compile(rf"(?<!\w){re.escape(word)}(?!\w)").search(text, opening) if word else None
        found = found or (re.search(re.escape(word), text) if word else None)
        column = found.start() if found else opening if opening < len(text) else len(text) - len(text.lstrip())
        # YAML indents, folds and quotes the text, but keeps its other characters in order.
        offset = self.start - 1
        for character in "".join(("".join(lines[: line - 1]) + text[: column + 1]).split()):
            offset = max(offset, self.source.text.find(character, offset + 1))
        return self.source.position(max(offset, self.start), len(word) if found else len(text.rstrip()) - column)


@dataclass(frozen=True)
class Reference:
    """The id of a spec, tool or model, where a spec names it."""

    id: str
    position: Position


@dataclass(frozen=True)
class Parameter:
    name: str
    schema: Mapping[str, Any]
    required: bool
    kind: str | None = None
    """`thread`, `image`, `file` or `audio`, for a value that becomes messages or a part."""
    checked: bool = True
    """Otherwise the schema only says how to read text from the command line, and any value is taken."""


@dataclass(frozen=True)
class MessageTemplate:
    role: str
    content: Template
    fields: Mapping[str, Any]


@dataclass(frozen=True)
class Prompt:
    body: Template | tuple[MessageTemplate, ...]


@dataclass(frozen=True)
class Text:
    template: Template


@dataclass(frozen=True)
class Run:
    argv: tuple[Template, ...]


@dataclass(frozen=True)
class Python:
    target: Reference
    """`file.py:function`, or `promptc.tools.MODULE:function` for a built-in tool."""

    @property
    def module(self) -> str:
        return self.target.id.rpartition(":")[0]

    @property
    def function(self) -> str:
        return self.target.id.rpartition(":")[2]

    @property
    def built_in(self) -> bool:
        return self.module.startswith("promptc.tools.") and not self.module.endswith(".py")


@dataclass(frozen=True)
class Call:
    target: Reference
    tool: "Task | None" = None
    """The tool of that name that a task around the call declares. Without one, the target is a spec's id."""


@dataclass(frozen=True)
class Each:
    items: Any
    """An expression, or a list that may hold templates."""
    task: "Task"


Action = Prompt | Text | Run | Python | Call | Each


@dataclass(frozen=True)
class Write:
    to: Template
    text: Template | None
    check: tuple[Template, ...]


@dataclass(frozen=True)
class McpServer:
    """Tools from an MCP server. Strings may hold `${env:NAME}` references, which are resolved when it starts."""

    name: str
    command: str | None = None
    args: tuple[str, ...] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    url: str | None = None
    headers: Mapping[str, str] = field(default_factory=dict)
    allowed: tuple[str, ...] | None = None
    """The tools to offer, or None for all."""
    bindings: Mapping[str, str] = field(default_factory=dict)
    """Argument name to the variable that fills it. The model does not see these arguments."""


@dataclass(frozen=True)
class OpenApiService:
    """Tools from the operations of an OpenAPI document."""

    name: str
    specification: Path | str
    """A file in the workspace, or a URL."""
    url: str | None = None
    """Replaces the document's server."""
    api_key: str | None = field(default=None, repr=False)
    allowed: tuple[str, ...] | None = None
    bindings: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Task:
    """A spec's own work, a step or a tool."""

    id: str
    position: Position
    action: Action | None = None
    description: str = ""
    model: Reference | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    connection: Connection | None = None
    api: Api = "chat"
    system: tuple[Reference | Template, ...] | None = None
    parameters: Mapping[str, Parameter] | None = None
    parameter_rules: Mapping[str, Any] = field(default_factory=dict)
    """The keywords of a whole object schema that belong to no one parameter."""
    files: tuple[str, ...] = ()
    tools: tuple["ToolEntry", ...] = ()
    bindings: Mapping[str, str] = field(default_factory=dict)
    strict: bool = False
    native_only: bool = False
    """Tools and the schema go through the provider's API, and never into system text."""
    flex_tokens: int | None = None
    schema: Mapping[str, Any] | None = None
    schema_from: Template | None = None
    """An expression that gives the schema."""
    edits: tuple[str, ...] | None = None
    file_schemas: Mapping[str, Mapping[str, Any]] | None = None
    arguments: Mapping[str, Any] | None = None
    """`with`: data that may hold templates."""
    steps: tuple["Task", ...] = ()
    condition: Template | None = None
    condition_after: int = 0
    """How many steps must run before the condition can be known."""
    write: Write | None = None
    action_uses: Mapping[str, NameUse] = field(default_factory=dict)
    """The names that compiling the action reads."""
    uses: Mapping[str, NameUse] = field(default_factory=dict)
    """The names that the task, with its steps and tools, takes from around it."""


ToolEntry = Reference | Task | McpServer | OpenApiService


@dataclass(frozen=True, eq=False)
class Spec:
    id: str
    path: Path
    document: Document
    """The file as read, which places faults and holds `tests`."""
    task: Task
    title: str = ""
    group: str = ""
    sample: Mapping[str, Any] = field(default_factory=dict)
    options: TemplateOptions = TemplateOptions()
