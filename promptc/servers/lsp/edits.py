"""Offers a run's edits to the user."""

import asyncio
import shlex
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.workspace import PositionCodec

from promptc.answers.fences import fenced
from promptc.errors import RefusedError
from promptc.executor.edit_rules import current_text
from promptc.executor.edits import Edit, apply_edits
from promptc.servers.lsp.buffer import BOM, Buffer
from promptc.workspace import Workspace
from promptc.workspace.writes.line_diff import LineMatcher

APPLY = "Apply and check"
_ANNOTATION = "promptc"


def require_unchanged(edits: Sequence[Edit], workspace: Workspace, unsaved: Collection[str]) -> None:
    dirty = {Path(path).resolve() for path in unsaved}
    for edit in edits:
        if workspace.resolve(edit.path) in dirty:
            raise RefusedError(f"{edit.path}: has unsaved changes, so no edit is offered", hint="save it and run again")
        if current_text(edit.path, workspace) != edit.before:
            raise RefusedError(f"{edit.path}: changed since it was read, so no edit is offered", hint="run again")


def preview_edit(spec: str, edits: Sequence[Edit], workspace: Workspace, codec: PositionCodec) -> types.WorkspaceEdit:
    """Every change needs confirmation, which is what makes an editor show its preview."""
    changes: list[types.TextDocumentEdit | types.CreateFile | types.RenameFile | types.DeleteFile] = []
    for edit in edits:
        path = workspace.root / edit.path
        if edit.before is None:
            changes.append(types.CreateFile(path.as_uri(), annotation_id=_ANNOTATION))
        document = types.OptionalVersionedTextDocumentIdentifier(path.as_uri())
        changes.append(types.TextDocumentEdit(document, list(_hunks(path, edit, codec))))
    note = types.ChangeAnnotation(f"promptc: {spec}", needs_confirmation=True)
    return types.WorkspaceEdit(document_changes=changes, change_annotations={_ANNOTATION: note})


def _hunks(path: Path, edit: Edit, codec: PositionCodec) -> Iterator[types.AnnotatedTextEdit]:
    # An editor keeps a file's BOM and line ends outside its text, and puts them back when it saves.
    before, after = (Buffer.of(path, (text or "").removeprefix(BOM), codec) for text in (edit.before, edit.after))
    old, new = ([f"{line}\n" for line in each.lines[:-1]] + each.lines[-1:] for each in (before, after))
    last = types.Position(len(old) - 1, codec.client_num_units(old[-1]))

    for tag, start, end, new_start, new_end in LineMatcher(old, new).get_opcodes():
        if tag != "equal":
            place = types.Range(*(types.Position(line, 0) if line < len(old) else last for line in (start, end)))
            text = "".join(new[new_start:new_end])
            text = text.replace("\n", "\r\n") if "\r\n" in edit.after else text
            yield types.AnnotatedTextEdit(annotation_id=_ANNOTATION, range=place, new_text=text)


def diff_markdown(edits: Sequence[Edit]) -> str:
    diff = "".join(edit.diff() for edit in edits)
    return f"\n\n{fenced(diff, 'diff')}\n"


async def agrees_to_checks(server: LanguageServer, edits: Sequence[Edit]) -> bool:
    commands = dict.fromkeys(shlex.join(command) for edit in edits for command in edit.checks)
    message = f"Change {', '.join(edit.path for edit in edits)}, and roll back what fails {'; '.join(commands)}?"
    params = types.ShowMessageRequestParams(types.MessageType.Info, message, [types.MessageActionItem(APPLY)])
    return await server.window_show_message_request_async(params) is not None


async def apply_checked(edits: Sequence[Edit], workspace: Workspace) -> str:
    """A check runs on files on disk and may roll them back, which an editor's preview cannot do."""
    applied = await asyncio.to_thread(apply_edits, edits, workspace, lambda _: None)
    return f"Changed {', '.join(edit.path for edit in applied)}. 'promptc undo' takes it back."
