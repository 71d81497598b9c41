"""What the user has open, which is a file's content like any other."""

from dataclasses import replace

from promptc.compiler.prompt import message_texts
from promptc.compiler.scope import Project
from promptc.errors import InputError
from promptc.plan import Plan, SeenFile
from promptc.workspace import File
from promptc.workspace.secrets import find_secrets, redact, replace_secrets
from promptc.workspace.text import normalize


def open_text(text: str, selected: str, path: str, project: Project) -> tuple[dict[str, str], list[str]]:
    """The turn's `copilot.*` text variables, and notes on what was kept out of them."""
    workspace = project.workspace
    values = {"copilot.editor": "", "copilot.selection": "", "copilot.editorPath": ""}
    if path:
        try:
            values["copilot.editorPath"] = workspace.relative(workspace.locate(path, project.folder))
        except InputError as error:
            return values, [f"{error.faults[0].message}; the editor and the selection are not sent"]
    editor = File.from_text("editor", text, workspace.redact)
    selection = File.from_text("selection", selected, workspace.redact)
    values["copilot.editor"] = editor.content
    values["copilot.selection"] = _selected(editor, selection)
    notes = [
        f"the {file.path} holds a credential, which is redacted"
        for file in (editor, selection)
        if values[f"copilot.{file.path}"] != file.unredacted
    ]
    return values, notes


def _selected(editor: File, selection: File) -> str:
    """A selection can hold part of a credential, which only the text around it gives away."""
    text = selection.unredacted
    start = editor.unredacted.find(text) if text and editor.redactions else -1
    if start < 0 or text in editor.content:
        return selection.content
    inside = [
        replace(secret, start=max(secret.start - start, 0), end=min(secret.end - start, len(text)))
        for secret in find_secrets(editor.unredacted)
        if secret.end > start and secret.start < start + len(text)
    ]
    return redact(replace_secrets(text, inside))[0]


def seen_in_editor(path: str, text: str, plan: Plan, project: Project) -> list[SeenFile]:
    """The open file, if it is saved and the request holds all of it. An answer may then replace it."""
    text = normalize(text)
    if not path or not text.strip() or plan.request is None:
        return []
    try:
        file = project.workspace.read(path)
        whole = file.content == text and file.exact and any(text in part for part in message_texts(plan.messages))
    except InputError:
        return []
    return [SeenFile(file.path, file.sha256, True)] if whole else []
