"""One run for an editor: a spec on a file or folder, or a chat turn."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

from promptc.chat.turn import ChooseSpecError, Turn, plan_turn, spec_choices, workspace_files
from promptc.compiler.program import Program
from promptc.compiler.scope import Project
from promptc.compiler.tasks import compile_task
from promptc.errors import PromptcError, RunError
from promptc.executor.events import Event
from promptc.executor.execute import execute
from promptc.executor.options import RunOptions
from promptc.executor.result import IncompleteError
from promptc.plan import Plan
from promptc.spec.model import Prompt, Task
from promptc.spec.parameters import parameters_of
from promptc.spec.reader import SUFFIXES
from promptc.spec.summaries import Summary
from promptc.workspace.writes import recover

Json = dict[str, Any]


class DismissedError(Exception):
    """The user closed a question without an answer."""


class Job:
    def __init__(self, tell: Callable[[Json], None], ask: Callable[[Json], Awaitable[Any]]) -> None:
        self.tell = tell
        self.ask = ask
        self.result: Json = {"text": "", "edits": [], "annotations": []}

    async def run(self, params: Mapping[str, Any]) -> Json:
        project = None
        try:
            project = Project.open()
            if outcome := recover(project.workspace):
                self.tell({"note": outcome})
            plan = await (self._turn(params, project) if "turn" in params else self._spec(params, project))
            await self._execute(plan, params.get("tools") or (), project)
        except DismissedError:
            self.result["dismissed"] = True
        except PromptcError as error:
            self.result["error"] = project.settings.scrub(str(error)) if project else str(error)
        return self.result

    async def _turn(self, params: Mapping[str, Any], project: Project) -> Plan:
        turn = Turn.from_json(params["turn"])
        self.result |= {"question": turn.question, "picked": turn.spec}
        try:
            return plan_turn(turn, project)
        except ChooseSpecError as error:
            self.result["picked"] = await self._pick(error.choices)
            return plan_turn(replace(turn, spec=self.result["picked"]), project)

    async def _spec(self, params: Mapping[str, Any], project: Project) -> Plan:
        name, files, given = params.get("spec"), list(params.get("files") or ()), dict(params.get("vars") or {})
        if not name and len(files) == 1 and files[0].lower().endswith(SUFFIXES):
            name = files.pop()
        elif name:
            workspace_files([name], project)
        program = Program.load(name or await self._pick(spec_choices(project)), project)
        for each in program.parameters.values():
            if each.required and each.name not in given and each.name not in program.spec.sample:
                title = f"{program.id}: {each.name}"
                if "enum" in each.schema:
                    items = [{"label": str(value)} for value in each.schema["enum"]]
                    given[each.name] = await self._answer({"kind": "pick", "title": title, "items": items})
                else:
                    hint = each.schema.get("description", "")
                    given[each.name] = await self._answer({"kind": "input", "title": title, "prompt": hint})
        return program.compile(given, workspace_files(files, project))

    async def _pick(self, choices: Sequence[Summary]) -> str:
        items = [{"label": each.id, "description": each.title, "detail": each.description} for each in choices]
        return await self._answer({"kind": "pick", "title": "Pick a spec", "items": items})

    async def _answer(self, question: Json) -> str:
        if (answer := await self.ask(question)) is None:
            raise DismissedError
        return str(answer)

    async def _execute(self, plan: Plan, tools: Sequence[Json], project: Project) -> None:
        self.result["spec"] = plan.id
        functions = {tool["name"]: self._editor_tool(tool["name"]) for tool in tools}
        options = RunOptions(functions=functions, on_text=lambda text: self.tell({"text": text}), on_event=self._event)
        failure = None
        try:
            result = await execute(_with_tools(plan, tools) if tools else plan, options, project)
        except IncompleteError as error:
            result, failure = error.result, error
        if result.finish_reason == "skipped" and not result.skip_reason:
            self.tell({"note": f"{plan.id} was skipped: its condition is false"})
        self.result |= {
            "text": result.text,
            "edits": [asdict(edit) for edit in result.edits],
            "annotations": [annotation.to_json() for annotation in result.annotations],
        }
        if failure:
            raise failure

    def _editor_tool(self, name: str) -> Callable[..., Awaitable[str]]:
        async def call(**arguments: Any) -> str:
            answer = await self.ask({"kind": "tool", "name": name, "input": arguments}) or {}
            if "text" not in answer:
                raise RunError(answer.get("error", f"the editor did not run {name}"))
            return str(answer["text"])

        return call

    def _event(self, event: Event) -> None:
        if event.kind == "note":
            self.tell({"note": event.label})
        elif not event.ended:
            self.tell({"status": event.label})


def _with_tools(plan: Plan, tools: Sequence[Json]) -> Plan:
    """The plan again, with the editor's tools that the user named beside the spec's own."""
    scope = plan.scope
    task = scope.spec.task
    if not isinstance(task.action, Prompt):
        return replace(plan, notes=(*plan.notes, f"{plan.id} has no prompt of its own, so it gets no #tool"))
    added = [
        Task(
            tool["name"],
            task.position,
            description=tool.get("description", ""),
            parameters=parameters_of({"type": "object", "properties": {}, **(tool.get("inputSchema") or {})}),
        )
        for tool in tools
    ]
    scope = scope._replace(spec=replace(scope.spec, task=replace(task, tools=(*task.tools, *added))))
    again = compile_task(scope.spec.task, scope, scope=scope, notes=list(plan.notes))
    return replace(again, seen=plan.seen, notes=tuple(dict.fromkeys(again.notes)))
