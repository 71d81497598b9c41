"""The protocol's methods, each handed to the module that answers it."""

import asyncio
import re
from collections.abc import Callable
from typing import Any, TypeVar

from lsprotocol import types

from promptc.compiler.scope import Project
from promptc.errors import InputError
from promptc.servers.lsp.buffer import Buffer
from promptc.servers.lsp.completion import complete
from promptc.servers.lsp.preview import PlanView, preview
from promptc.servers.lsp.state import Server
from promptc.servers.lsp.symbols import symbol_at

T = TypeVar("T")

_NOISE = re.compile(r"/(?:\.git|\.promptc|\.venv|node_modules|__pycache__)/")


def create_server(view: PlanView) -> Server:
    server = Server()
    _follow_changes(server)
    _answer_questions(server)

    @server.feature("promptc/preview")
    async def compiled(params: dict[str, Any]) -> dict[str, str]:
        if (buffer := server.buffer(params["uri"])) is None:
            return {"text": "Open a spec to see what it compiles to.\n"}
        return {"text": await asyncio.to_thread(preview, buffer, server.folder_of(buffer.path), view)}

    @server.feature("promptc/run")
    async def run(params: dict[str, Any]) -> dict[str, Any]:
        from promptc.servers.lsp.runs import run_job

        return await run_job(server, params)

    @server.feature("promptc/clearFindings")
    def clear_findings(_: Any) -> None:
        server.clear_findings()

    @server.feature(types.SHUTDOWN)
    async def shutdown(_: None) -> None:
        await server.workers.close()

    return server


def _follow_changes(server: Server) -> None:
    @server.feature(types.INITIALIZED)
    def watch_files(_: types.InitializedParams) -> None:
        workspace = server.client_capabilities.workspace
        if workspace and workspace.did_change_watched_files and workspace.did_change_watched_files.dynamic_registration:
            # A spec can include any file.
            options = types.DidChangeWatchedFilesRegistrationOptions([types.FileSystemWatcher("**/*")])
            watch = types.Registration("files", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
            server.client_register_capability(types.RegistrationParams([watch]))

    @server.feature(types.TEXT_DOCUMENT_DID_OPEN)
    def opened(params: types.DidOpenTextDocumentParams) -> None:
        server.check_soon(params.text_document.uri)
        # For a client that watches no files, opening and saving are the only signs of a change.
        server.files_changed()

    @server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
    def changed(params: types.DidChangeTextDocumentParams) -> None:
        server.check_soon(params.text_document.uri)

    @server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
    def closed(params: types.DidCloseTextDocumentParams) -> None:
        server.check_soon(params.text_document.uri)

    @server.feature(types.TEXT_DOCUMENT_DID_SAVE)
    def saved(_: types.DidSaveTextDocumentParams) -> None:
        server.files_changed()

    @server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
    def files_changed(params: types.DidChangeWatchedFilesParams) -> None:
        if not all(_NOISE.search(change.uri) for change in params.changes):
            server.files_changed()


def _answer_questions(server: Server) -> None:
    def at_cursor(params: Any, answer: Callable[[Buffer, types.Position, Project], T]) -> T | None:
        buffer = server.buffer(params.text_document.uri)
        try:
            return (
                answer(buffer, params.position, server.projects.get(server.folder_of(buffer.path))) if buffer else None
            )
        except InputError:
            # A fault in the configuration, which the diagnostics show.
            return None

    @server.feature(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(trigger_characters=[".", "["]))
    def completion(params: types.CompletionParams) -> list[types.CompletionItem]:
        return at_cursor(params, complete) or []

    @server.feature(types.TEXT_DOCUMENT_HOVER)
    def hover(params: types.HoverParams) -> types.Hover | None:
        symbol = at_cursor(params, symbol_at)
        return types.Hover(types.MarkupContent(types.MarkupKind.Markdown, symbol.doc)) if symbol else None

    @server.feature(types.TEXT_DOCUMENT_DEFINITION)
    def definition(params: types.DefinitionParams) -> types.Location | None:
        symbol = at_cursor(params, symbol_at)
        return symbol.location if symbol else None
