"""The request `promptc/run`: streams a job to the editor, then hands over its findings and edits."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from lsprotocol import types

from promptc.errors import InputError, PromptcError
from promptc.executor.edits import Edit
from promptc.servers.lsp import edits as review
from promptc.servers.lsp.faults import finding_diagnostics
from promptc.servers.lsp.workers import Json
from promptc.workspace import Workspace

if TYPE_CHECKING:
    from promptc.servers.lsp.state import Server


async def run_job(server: "Server", params: Json) -> Json:
    streamed: list[str] = []

    def tell(message: Json) -> None:
        streamed.append(message.get("text", ""))
        server.protocol.notify("promptc/progress", {"run": params.get("run"), **message})

    async def ask(question: Json) -> Any:
        return await server.protocol.send_request_async("promptc/ask", {"run": params.get("run"), **question})

    try:
        folder = _folder(server, params)
        result = await server.workers.run({**params, "folder": str(folder)}, tell, ask)
    except InputError as error:
        return {"text": "", "error": str(error)}
    text, workspace = result.setdefault("text", ""), Workspace.find(folder)
    if text.strip() not in "".join(streamed):
        tell({"text": f"\n\n{text}" if any(streamed) else text})
    annotations = result.pop("annotations", ())
    if "spec" in result and (annotations or "error" not in result):
        server.set_findings(result["spec"], finding_diagnostics(result["spec"], annotations, workspace))
    edits = [Edit(**each | {"checks": tuple(map(tuple, each["checks"]))}) for each in result.pop("edits", ())]
    if edits:
        try:
            review.require_unchanged(edits, workspace, await ask({"kind": "unsaved"}) or ())
        except PromptcError as error:
            return result | {"error": str(error)}
        if any(edit.checks for edit in edits):
            tell({"text": review.diff_markdown(edits)})
            server.in_background(_apply_with_checks(server, edits, workspace))
        else:
            change = review.preview_edit(result["spec"], edits, workspace, server.workspace.position_codec)
            # The answer is complete while the user still reads the preview, so nothing waits for the outcome.
            server.workspace_apply_edit(types.ApplyWorkspaceEditParams(change, f"promptc: {result['spec']}"))
    return result | {"edits": [edit.path for edit in edits]}


def _folder(server: "Server", params: Json) -> Path:
    """That of the first file, or of the open one, if the editor has it among its folders; else the editor's first."""
    turn = params.get("turn") if isinstance(params.get("turn"), dict) else {}
    named = [*(params.get("files") or ()), turn and turn.get("editorPath")]
    paths = [Path(name).resolve() for name in named if isinstance(name, str) and Path(name).is_absolute()]
    inside = [path for path in paths if any(path.is_relative_to(folder) for folder in server.folders)]
    if not (places := inside or server.folders or paths):
        raise InputError("open a folder first: specs run in a workspace")
    return server.folder_of(places[0])


async def _apply_with_checks(server: "Server", edits: list[Edit], workspace: Workspace) -> None:
    if not await review.agrees_to_checks(server, edits):
        return
    try:
        unsaved = await server.protocol.send_request_async("promptc/ask", {"kind": "unsaved"})
        review.require_unchanged(edits, workspace, unsaved or ())
        outcome = types.ShowMessageParams(types.MessageType.Info, await review.apply_checked(edits, workspace))
    except PromptcError as error:
        outcome = types.ShowMessageParams(types.MessageType.Error, str(error))
    server.window_show_message(outcome)
