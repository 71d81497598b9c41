"""What the page and other programs can ask for. Whatever reads files or compiles runs in a thread."""

import asyncio
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from promptc.chat.mentions import mentioned_files
from promptc.chat.turn import WORKSPACE_DEFAULT, Turn, plan_turn
from promptc.compiler.program import Program
from promptc.compiler.scope import Project
from promptc.errors import InputError, PromptcError
from promptc.evals.runner import Trials, load_subject, run_subjects
from promptc.executor.edits import CheckFailedError, Edit, apply_edits
from promptc.executor.execute import execute
from promptc.executor.options import RunOptions
from promptc.executor.result import IncompleteError, Result
from promptc.plan import Plan
from promptc.servers.background import Background
from promptc.servers.playground import views
from promptc.servers.playground.wire import Emit, error_json, read_body, respond, status_of, stream
from promptc.servers.spec_calls import compile_call, result_json
from promptc.spec.summaries import summaries

_CALL: dict[str, Any] = {"vars": dict, "files": list | str, "model": str}
_FORM: dict[str, Any] = {**_CALL, "spec": str, "turn": dict}
_KEPT_PROPOSALS = 100


@dataclass
class Api:
    folder: Path
    model: str | None
    options: RunOptions
    background: Background
    _proposals: dict[str, tuple[Edit, ...]] = field(default_factory=dict)
    """The edits of the latest runs. The page names them by key, so it cannot write anything else."""
    _typed_into: tuple[Project, dict[str, Program]] | None = None
    """What the last full preview read, which the previews of keystrokes use again."""

    async def specs(self, _: Request) -> Response:
        def listed() -> Response:
            project = Project.open(self.folder)
            found = list(map(views.summary_view, summaries(project.library)))
            default = WORKSPACE_DEFAULT if WORKSPACE_DEFAULT in project.library.own_paths else None
            return respond({"workspace": project.workspace.root.name, "specs": found, "chatSpec": default})

        return await asyncio.to_thread(listed)

    async def describe(self, request: Request) -> Response:
        return respond(views.spec_view(await asyncio.to_thread(self._load, request.path_params["id"])))

    async def call(self, request: Request) -> Response:
        """A spec's own endpoint."""
        body = await read_body(request, _CALL)
        program = await asyncio.to_thread(self._load, request.path_params["id"])
        plan = await asyncio.to_thread(self._compile, program, body)
        notes: list[str] = []
        options = replace(
            self.options, on_event=lambda event: notes.append(event.label) if event.kind == "note" else None
        )
        result, failure = await self._execute(plan, options)
        whole = await asyncio.to_thread(result_json, result) | {"notes": notes}
        return respond(whole | error_json(failure), status_of(failure)) if failure else respond(whole)

    async def preview(self, request: Request) -> Response:
        body = await read_body(request, {**_FORM, "typing": bool})

        def compiled() -> Response:
            opened = self._typed_into if body.get("typing") else None
            project, programs = opened or (Project.open(self.folder), {})
            try:
                return respond(views.plan_view(self._plan(body, project, programs), project.settings))
            finally:
                # Not sooner, or a keystroke meanwhile would have to read the spec too.
                if not opened:
                    self._typed_into = project, programs

        return await asyncio.to_thread(compiled)

    async def run(self, request: Request) -> Response:
        body = await read_body(request, _FORM)
        project = Project.open(self.folder)
        plan = await asyncio.to_thread(self._plan, body, project, {})
        question = Turn.from_json(body["turn"]).question if "turn" in body else None

        async def work(emit: Emit) -> None:
            options = replace(
                self.options,
                on_text=lambda text: emit({"text": text}),
                on_event=lambda event: emit({"event": views.event_view(event)}),
            )
            result, failure = await self._execute(plan, options)
            shown = await asyncio.to_thread(views.result_view, result)
            emit({"result": shown | {"key": self._keep(result.edits), "question": question}})
            if failure:
                raise failure

        return stream(work)

    async def apply(self, request: Request) -> Response:
        body = await read_body(request, {"key": str})
        if (edits := self._proposals.pop(body.get("key", ""), None)) is None:
            raise HTTPException(404, "these edits are no longer on offer: run the spec again")
        notes: list[str] = []
        try:
            edits = await asyncio.to_thread(apply_edits, edits, Project.open(self.folder).workspace, notes.append)
        except CheckFailedError as error:
            return respond(error_json(error) | {"edits": [edit.to_json() for edit in error.edits]}, status_of(error))
        return respond({"edits": [edit.to_json() for edit in edits], "notes": notes})

    async def test(self, request: Request) -> Response:
        body = await read_body(request, {"spec": str, "model": str})
        project = Project.open(self.folder)
        path = await asyncio.to_thread(project.library.locate, body.get("spec", ""))
        subject = await asyncio.to_thread(load_subject, path, project, "live")
        how = Trials(models=(body.get("model") or self.model,), run=self.options)

        async def work(emit: Emit) -> None:
            running = run_subjects([subject], project, how, lambda done, total: emit({"done": done, "total": total}))
            emit({"tests": list(map(views.trial_view, await self.background.run(running)))})

        return stream(work)

    def _load(self, spec_id: str) -> Program:
        project = Project.open(self.folder)
        try:
            project.library.locate(spec_id)
        except InputError as error:
            if spec_id in project.library.own_paths:
                raise
            raise HTTPException(404, str(error)) from None
        return Program.load(spec_id, project)

    def _compile(self, program: Program, body: Mapping[str, Any]) -> Plan:
        return compile_call(program, body.get("vars", {}), body.get("files"), body.get("model") or self.model)

    def _plan(self, body: Mapping[str, Any], project: Project, programs: dict[str, Program]) -> Plan:
        if "turn" in body:
            turn = Turn.from_json(body["turn"])
            notes: list[str] = []
            turn = replace(turn, files=(*turn.files, *mentioned_files(turn.text, project, notes.append)))
            plan = plan_turn(turn, project, body.get("model") or self.model)
            return replace(plan, notes=(*notes, *plan.notes))
        if not (name := body.get("spec")):
            raise InputError("the body needs 'spec' or 'turn'")
        if name not in programs:
            programs[name] = Program.load(name, project)
        return self._compile(programs[name], body)

    async def _execute(self, plan: Plan, options: RunOptions) -> tuple[Result, PromptcError | None]:
        try:
            return await self.background.run(execute(plan, options)), None
        except IncompleteError as error:
            return error.result, error

    def _keep(self, edits: tuple[Edit, ...]) -> str | None:
        if not edits:
            return None
        if len(self._proposals) >= _KEPT_PROPOSALS:
            del self._proposals[next(iter(self._proposals))]
        self._proposals[key := secrets.token_urlsafe()] = edits
        return key
