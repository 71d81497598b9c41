"""The part of a request that no variable changes: model, system specs, tools and ceilings. Worked out once."""

from dataclasses import dataclass

from promptc.compiler.results import to_json
from promptc.compiler.scope import Project, Scope
from promptc.compiler.toolset import Server, Tool, resolve_tools
from promptc.errors import Fault, InputError
from promptc.models.aliases import resolve_model
from promptc.models.catalog import ModelInfo, model_info
from promptc.models.providers import refuse_closed
from promptc.plan import AnswerRules, SystemUse
from promptc.request import ToolSchema
from promptc.spec.model import Prompt, Reference, Spec, Task, Template, Text

_ANSWER_ROOM = 4096
_TOOL_RESULT_ROOM = 16_000
_FILE_TOOLS = ("fs_", "agent_fs")


@dataclass(frozen=True)
class Setup:
    model: str
    info: ModelInfo
    system: tuple[SystemUse, ...]
    texts: tuple[tuple[Template | str, Spec], ...]
    """The system text in order, each with the spec that it comes from."""
    tools: dict[str, Tool]
    schemas: tuple[ToolSchema, ...]
    servers: tuple[Server, ...]
    prompted_tools: bool
    native_schema: bool
    answer: AnswerRules
    window: int | None
    first_window: int | None
    """What the window leaves for the first request."""
    ceiling: int | None
    ceiling_name: str


def set_up(task: Task, scope: Scope, has_files: bool = False) -> Setup:
    key = task, scope.model, scope.in_tool, has_files
    setup: Setup | None = scope.project.setups.get(key)
    if setup is None:
        setup = scope.project.setups[key] = _set_up(task, scope, has_files)
    return setup


class _System:
    """Gathers system entries. Repeats count once."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.uses: dict[str, SystemUse] = {}
        self.specs: list[Spec] = []
        self.texts: list[tuple[Template | str, Spec]] = []
        self.faults: list[Fault] = []

    def add(self, entry: Reference | Template, owner: Spec, why: str) -> None:
        if isinstance(entry, Template):
            self.texts.append((entry, owner))
            return
        if entry.id in self.uses:
            return
        self.uses[entry.id] = SystemUse(entry.id, why)
        try:
            spec = self.project.library.get(entry.id, "system spec", entry.position)
        except InputError as error:
            self.faults += error.faults
            return
        self.specs.append(spec)
        for inner in spec.task.system or ():
            self.add(inner, spec, f"{spec.id} lists it")
        match spec.task.action:
            case Text(template) | Prompt(Template() as template):
                self.texts.append((template, spec))
            case None:
                pass
            case _:
                self.faults.append(
                    Fault("a system spec holds 'text' and 'tools', and no other action", spec.task.position)
                )


def _set_up(task: Task, scope: Scope, has_files: bool) -> Setup:
    project, spec = scope.project, scope.spec
    system = _System(project)

    def need(name: str, why: str) -> None:
        if task.system != () and task.api in ("chat", "responses"):
            system.add(Reference(name, task.position), spec, why)

    if task.system is None:
        need("system", "it is the default")
    for entry in task.system or ():
        system.add(entry, spec, "the spec lists it")
    entries = [(tool, spec) for tool in task.tools] + [(t, other) for other in system.specs for t in other.task.tools]
    try:
        tools, servers = resolve_tools(entries, project)
    except InputError as error:
        raise InputError([*system.faults, *error.faults]) from None
    if tools or servers:
        need("system.tools", "the spec has tools")
    # A tool's answer goes back to its caller, and an answer with a schema is JSON: neither can hold edits.
    if not scope.in_tool and task.schema is None and "system.diff" not in system.uses:
        if task.edits:
            need("system.files", "the spec has edits")
        elif task.edits is None and task.write is None and has_files:
            need("system.files", "the spec puts files in context")
        elif task.edits is None and task.write is None and any(name.startswith(_FILE_TOOLS) for name in tools):
            need("system.files", "the spec has file tools")
    if task.file_schemas:
        need("system.files_schema", "the spec has fileSchemas")
        for glob, schema in task.file_schemas.items():
            system.texts.append((f"The schema for {glob}: {to_json(schema)}", spec))
    if system.faults:
        raise InputError(system.faults)

    model = resolve_model(scope.model, project.settings).model or scope.model
    refuse_closed(model)
    info = model_info(model, project.settings)
    schemas = tuple(tool.schema for tool in tools.values())
    prompted = bool(tools or servers) and not info.native_tools and not task.native_only
    # A grammar that holds the answer to the schema would leave no way to call a tool through the prompt.
    native_schema = (info.native_schema or task.native_only) and not prompted
    if prompted and schemas:
        from promptc.models.prompted_tools import tool_instructions

        system.texts.append((tool_instructions(schemas), spec))
    if task.schema is not None and not task.native_only and (not native_schema or model.startswith("local:")):
        from promptc.answers.data import schema_instructions

        system.texts.append((schema_instructions(task.schema), spec))

    window, first = _windows(task, info, bool(tools or servers))
    ceiling, ceiling_name = task.flex_tokens, "flexTokens"
    if first is not None and (ceiling is None or first < ceiling):
        ceiling, ceiling_name = first, f"the context window of {model}"
    answer = _answer_rules(task, system, scope.in_tool)
    uses, texts = tuple(system.uses.values()), tuple(system.texts)
    return Setup(
        model,
        info,
        uses,
        texts,
        tools,
        schemas,
        tuple(servers),
        prompted,
        native_schema,
        answer,
        window,
        first,
        ceiling,
        ceiling_name,
    )


def _answer_rules(task: Task, system: _System, in_tool: bool) -> AnswerRules:
    edits = bool(task.edits) or "system.files" in system.uses or "system.diff" in system.uses
    checks_files = task.file_schemas is not None or "system.files_schema" in system.uses
    return AnswerRules(
        schema=task.schema,
        reads_edits=edits and not in_tool and task.schema is None,
        edits=task.edits,
        file_schemas=task.file_schemas or {} if checks_files else None,
        checked_for_harm="system.safety_validate_harmful_content" in system.uses,
    )


def _windows(task: Task, info: ModelInfo, has_tools: bool) -> tuple[int | None, int | None]:
    """The most input for any turn, and the most for the first."""
    if info.context_window is None:
        return None, None
    size = info.context_window
    answer_room = task.options.get("maxTokens") or min(info.max_output or _ANSWER_ROOM, _ANSWER_ROOM, size // 4)
    # A `maxTokens` as large as the window is a way to say "no limit", and must still leave room to ask.
    window = size - (min(answer_room, size // 2) if task.api in ("chat", "responses", "completion") else 0)
    return window, window - (min(_TOOL_RESULT_ROOM, size // 8) if has_tools else 0)
