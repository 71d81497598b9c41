"""What the server keeps: open specs, their projects, and the diagnostics of each file."""

import asyncio
from collections.abc import Coroutine
from importlib.metadata import version
from pathlib import Path
from typing import Any

from cattrs import Converter
from lsprotocol import converters, types
from pygls.lsp.server import LanguageServer
from pygls.protocol import JsonRPCNotification, JsonRPCRequestMessage, JsonRPCResponseMessage
from pygls.uris import to_fs_path

from promptc.errors import InputError
from promptc.servers.lsp.buffer import Buffer
from promptc.servers.lsp.faults import fault_diagnostic, spec_diagnostics
from promptc.servers.lsp.projects import Projects, project_folder
from promptc.servers.lsp.workers import Workers
from promptc.spec.reader import SUFFIXES

Findings = dict[Path, list[types.Diagnostic]]

_BURST_SECONDS = 0.002
_SETTLE_SECONDS = 0.1


def plain_json_converter() -> Converter:
    """Leaves the data of custom messages as JSON, where pygls would make named tuples and rename their keys."""
    converter = converters.get_converter()
    for kind in (JsonRPCNotification, JsonRPCRequestMessage, JsonRPCResponseMessage):
        converter.register_structure_hook(kind, lambda message, cls: cls(**message))
    return converter


def file_path(uri: str) -> Path | None:
    name = to_fs_path(uri) if uri.startswith("file:") else None
    return Path(name).resolve() if name else None


class Server(LanguageServer):
    def __init__(self) -> None:
        # pygls applies a partial change by Python's line ends, which include form feed and U+2028. Editors' do not.
        sync = types.TextDocumentSyncKind.Full
        super().__init__("promptc", version("promptc"), sync, converter_factory=plain_json_converter)
        self.projects = Projects()
        self.workers = Workers()
        self._faults: dict[str, list[types.Diagnostic]] = {}
        self._findings: dict[str, Findings] = {}
        self._due: dict[str, asyncio.TimerHandle] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._stale = self._refreshing = False

    @property
    def folders(self) -> list[Path]:
        uris = list(self.workspace.folders) or [self.workspace.root_uri or ""]
        return [path for uri in uris if (path := file_path(uri))]

    def folder_of(self, path: Path) -> Path:
        return project_folder(path, self.folders)

    def buffer(self, uri: str) -> Buffer | None:
        """An open spec. A client may also send other YAML files, which are none of this server's business."""
        document, path = self.workspace.get_text_document(uri), file_path(uri)
        if path is None or document.version is None:
            return None
        if not path.name.lower().endswith(SUFFIXES) and document.language_id != "promptc":
            return None
        return Buffer.of(path, document.source, self.workspace.position_codec)

    def check_soon(self, uri: str) -> None:
        """Changes that are already queued are read first, and only the last is checked."""
        if due := self._due.get(uri):
            due.cancel()
        self._due[uri] = asyncio.get_running_loop().call_later(_BURST_SECONDS, self._check, uri)

    def files_changed(self) -> None:
        self._stale = True
        if not self._refreshing:
            self._refreshing = True
            self.in_background(self._refresh())

    def set_findings(self, spec: str, findings: Findings) -> None:
        """They replace those of the spec's last run."""
        paths = {*self._findings.get(spec, ()), *findings}
        self._findings[spec] = findings
        uris = {file_path(uri): uri for uri in self._faults}
        for path in paths:
            self._publish(uris.get(path) or path.as_uri())

    def clear_findings(self) -> None:
        for spec in self._findings:
            self.set_findings(spec, {})

    def in_background(self, work: Coroutine[Any, Any, None]) -> None:
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._tasks.discard)

    async def _refresh(self) -> None:
        try:
            while self._stale:
                await asyncio.sleep(_SETTLE_SECONDS)
                self._stale = False
                await self.projects.reopen()
                for uri in self._faults:
                    self.check_soon(uri)
        finally:
            self._refreshing = False

    def _check(self, uri: str) -> None:
        del self._due[uri]
        if buffer := self.buffer(uri):
            try:
                self._faults[uri] = spec_diagnostics(buffer, self.projects.get(self.folder_of(buffer.path)))
            except InputError as error:
                self._faults[uri] = [fault_diagnostic(fault, buffer) for fault in error.faults]
        elif self._faults.pop(uri, None) is None:
            return
        self._publish(uri)

    def _publish(self, uri: str) -> None:
        path = file_path(uri)
        found = [each for findings in self._findings.values() if path in findings for each in findings[path]]
        document_version = self.workspace.get_text_document(uri).version
        params = types.PublishDiagnosticsParams(uri, [*self._faults.get(uri, ()), *found], document_version)
        self.text_document_publish_diagnostics(params)
