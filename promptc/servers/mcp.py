"""The MCP server, on standard input and output."""

import asyncio
import json
import sys
import time
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager, redirect_stdout, suppress
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from itertools import count
from pathlib import Path
from typing import Any

import anyio
from mcp import MCPError, types
from mcp.server import NotificationOptions, Server, ServerRequestContext
from mcp.server.session import ServerSession
from mcp.server.stdio import stdio_server
from mcp.server.subscriptions import InMemorySubscriptionBus, ListenHandler, PromptsListChanged, ToolsListChanged
from mcp.shared.message import SessionMessage

from promptc.compiler.program import Program
from promptc.compiler.scope import Project
from promptc.errors import PromptcError
from promptc.executor.events import Event
from promptc.executor.execute import execute
from promptc.executor.options import RunOptions
from promptc.executor.result import IncompleteError
from promptc.servers import mcp_specs as specs
from promptc.servers.background import Background, background_loop
from promptc.workspace.text import is_text

Context = ServerRequestContext[Any]

_WATCH_SECONDS = 1


async def serve_mcp(folder: Path, model: str | None, options: RunOptions) -> None:
    async with stdio_server() as (incoming, wire), _as_utf8(wire) as outgoing:
        # The transport has diverted the descriptor until it ends. Text left in a buffer then would reach the client.
        with ExitStack() as diverted:
            diverted.callback(sys.stdout.flush)
            diverted.enter_context(redirect_stdout(sys.stderr))
            async with background_loop() as background:
                handlers = _Handlers(folder, model, options, background)
                server = Server(
                    "promptc",
                    version=version("promptc"),
                    on_list_tools=handlers.list_tools,
                    on_call_tool=handlers.call_tool,
                    on_list_prompts=handlers.list_prompts,
                    on_get_prompt=handlers.get_prompt,
                    on_subscriptions_listen=ListenHandler(handlers.bus),
                )
                changes = NotificationOptions(prompts_changed=True, tools_changed=True)
                watching = asyncio.create_task(handlers.watch(await asyncio.to_thread(handlers.stamps)))
                try:
                    await server.run(incoming, outgoing, server.create_initialization_options(changes))
                finally:
                    watching.cancel()


@asynccontextmanager
async def _as_utf8(wire: Any) -> AsyncIterator[Any]:
    """Half a surrogate pair, from a function's result or a file's name, would otherwise end the whole server."""
    outgoing, waiting = anyio.create_memory_object_stream[SessionMessage]()

    async def forward() -> None:
        async with wire, waiting:
            async for sent in waiting:
                text = json.dumps(sent.message.model_dump(by_alias=True, exclude_unset=True), ensure_ascii=False)
                if is_text(text):
                    await wire.send(sent)
                else:
                    mended = type(sent.message).model_validate_json(text.encode(errors="replace"))
                    await wire.send(replace(sent, message=mended))

    async with anyio.create_task_group() as tasks:
        tasks.start_soon(forward)
        async with outgoing:
            yield outgoing


@dataclass
class _Handlers:
    """Each request opens the project anew, so it sees the specs as they are now."""

    folder: Path
    model: str | None
    options: RunOptions
    background: Background
    bus: InMemorySubscriptionBus = field(default_factory=InMemorySubscriptionBus)
    lister: ServerSession | None = None
    """A client from before subscriptions, which holds a list and is told of changes without asking."""

    async def list_tools(self, context: Context, _: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[specs.as_tool(*entry) for entry in await self._listed(context)])

    async def list_prompts(self, context: Context, _: object) -> types.ListPromptsResult:
        return types.ListPromptsResult(prompts=[specs.as_prompt(*entry) for entry in await self._listed(context)])

    async def get_prompt(self, _: Context, params: types.GetPromptRequestParams) -> types.GetPromptResult:
        def render() -> types.GetPromptResult:
            program = specs.find_program(params.name, Project.open(self.folder))
            arguments = specs.without_blanks(program, params.arguments or {})
            plan = specs.compile_arguments(program, arguments, self.model)
            for note in plan.notes:
                print(note, file=sys.stderr)
            return types.GetPromptResult(messages=specs.prompt_messages(params.name, plan, arguments))

        try:
            return await asyncio.to_thread(render)
        except PromptcError as error:
            raise MCPError(types.INVALID_PARAMS, str(error)) from None

    async def call_tool(self, context: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        project, loop, progress = Project.open(self.folder), asyncio.get_running_loop(), count(1)
        notes: list[str] = []

        def on_event(event: Event) -> None:
            if event.kind == "note":
                notes.append(event.label)
            elif not event.ended:
                report = context.session.report_progress(next(progress), message=f"{event.kind} {event.label}")
                asyncio.run_coroutine_threadsafe(report, loop)

        try:
            program = await asyncio.to_thread(specs.find_program, params.name, project)
            plan = await asyncio.to_thread(specs.compile_arguments, program, params.arguments or {}, self.model)
            result = await self.background.run(execute(plan, replace(self.options, on_event=on_event)))
            return await asyncio.to_thread(specs.tool_result, result, notes)
        except IncompleteError as error:
            return specs.tool_result(error.result, notes, project.settings.scrub(str(error)))
        except PromptcError as error:
            cause = types.TextContent(text=project.settings.scrub(str(error)))
            return types.CallToolResult(content=[cause], is_error=True)

    async def watch(self, known: dict[Path, int]) -> None:
        """Tells the client when a spec is added, changed or removed. A large workspace is looked at less often."""
        took = 0.0
        while True:
            await asyncio.sleep(max(_WATCH_SECONDS, 100 * took))
            started = time.process_time()
            earlier, known = known, await asyncio.to_thread(self.stamps)
            took = min(time.process_time() - started, 0.6)
            if known != earlier:
                await self.bus.publish(ToolsListChanged())
                await self.bus.publish(PromptsListChanged())
                if self.lister:
                    await self.lister.send_tool_list_changed()
                    await self.lister.send_prompt_list_changed()

    def stamps(self) -> dict[Path, int]:
        found: dict[Path, int] = {}
        with suppress(PromptcError, OSError):
            for paths in Project.open(self.folder).library.own_paths.values():
                found |= {path: path.lstat().st_mtime_ns for path in paths}
        return found

    async def _listed(self, context: Context) -> list[tuple[str, Program]]:
        if context.protocol_version < "2026-07-28":
            self.lister = context.session
        return await asyncio.to_thread(self._programs)

    def _programs(self) -> list[tuple[str, Program]]:
        project, programs = Project.open(self.folder), []
        for name, spec_id in specs.spec_names(project).items():
            try:
                programs.append((name, Program.load(spec_id, project)))
            except PromptcError as error:
                print(f"{spec_id} is not offered:\n{error}", file=sys.stderr)
        return programs
