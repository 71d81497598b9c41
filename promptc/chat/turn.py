"""What a user says in a chat, with what they have open, and the plan that it compiles to."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from promptc.chat.editor import open_text, seen_in_editor
from promptc.compiler.program import Program
from promptc.compiler.scope import Project
from promptc.errors import InputError, suggest
from promptc.plan import Plan
from promptc.spec.summaries import Summary, summaries
from promptc.workspace import File

ASSISTANT = "assistant"
WORKSPACE_DEFAULT = "copilotchat"

_RUN = re.compile(r"/run(?:\s+(\S+)\s*(.*))?", re.DOTALL)
_TEXT_FIELDS = ("text", "editor", "selection", "editorPath", "spec")


@dataclass(frozen=True)
class Turn:
    text: str
    history: Sequence[Mapping[str, str]] = ()
    """Earlier messages, oldest first, each with `role` and `content`."""
    editor: str = ""
    selection: str = ""
    files: Sequence[str | Path | File] = ()
    spec: str | None = None
    """The user's pick, for a turn without `/run ID`."""
    editor_path: str = ""
    """The file that `editor` and `selection` come from, which decides whether they may be sent."""

    @classmethod
    def from_json(cls, data: Any) -> "Turn":
        """Fields are named as here, but for `editorPath`. A file is a path, or `path` and `content`."""
        if not isinstance(data, Mapping):
            raise InputError("a turn is a JSON object")
        known = (*_TEXT_FIELDS, "history", "files")
        given = {name: value for name, value in data.items() if value is not None}
        for name, value in given.items():
            if name not in known:
                raise InputError(f"a turn has no '{name}'", hint=suggest(name, known))
            if not isinstance(value, str if name in _TEXT_FIELDS else list | tuple):
                raise InputError(f"a turn's '{name}' is {'text' if name in _TEXT_FIELDS else 'a list'}")
        history = tuple(_record(entry, "history", "role") for entry in given.get("history", ()))
        files = [file if isinstance(file, str) else _record(file, "files", "path") for file in given.get("files", ())]
        return cls(
            given.get("text", ""),
            history,
            given.get("editor", ""),
            given.get("selection", ""),
            tuple(file if isinstance(file, str) else File.from_text(file["path"], file["content"]) for file in files),
            given.get("spec") or None,
            given.get("editorPath", ""),
        )

    @property
    def question(self) -> str:
        """The text without its `/run ID`."""
        command = _RUN.fullmatch(self.text.strip())
        return command[2] or "" if command else self.text.strip()


class ChooseSpecError(InputError):
    """The user must pick a spec. Send the turn again with `spec` set."""

    def __init__(self, choices: list[Summary]) -> None:
        super().__init__("pick a spec for this turn", hint="start it with /run ID")
        self.choices = choices


def plan_turn(turn: Turn, project: Project, model: str | None = None) -> Plan:
    program = Program.load(_spec_name(turn, project), project)
    opened, notes = open_text(turn.editor, turn.selection, turn.editor_path, project)
    values: dict[str, Any] = {
        **opened,
        "copilot.history": [{"role": entry["role"], "content": entry["content"]} for entry in turn.history],
    }
    parameters = program.parameters
    # What is empty leaves a spec's own default in place.
    values = {
        name: value
        for name, value in values.items()
        if value or name not in parameters or "default" not in parameters[name].schema
    }
    if turn.question:
        values["question"] = turn.question
        if "question" not in parameters and "*" not in program.spec.task.uses:
            notes.append(f"{program.id} does not use 'question', so it does not see what you typed")
    elif "question" in parameters and parameters["question"].required:
        raise InputError(f"{program.id} needs a question", hint=f"type it after /run {program.id}")
    plan = program.compile(files=workspace_files(turn.files, project), model=model, extra_vars=values)
    seen = seen_in_editor(opened["copilot.editorPath"], turn.editor, plan, project)
    return replace(plan, notes=(*notes, *plan.notes), seen=(*plan.seen, *seen))


def spec_choices(project: Project) -> list[Summary]:
    """What a user picks from: the assistant, then the workspace's specs, then the other built-in ones."""
    usable = [summary for summary in summaries(project.library) if not summary.faulty]
    return sorted(usable, key=lambda summary: summary.id != ASSISTANT)


def workspace_files(files: Iterable[str | Path | File], project: Project) -> list[str | File]:
    """Files named from outside the command line: never protected, outside the workspace or standard input."""
    checked: list[str | File] = []
    for file in files:
        if isinstance(file, File):
            project.workspace.locate(file.path)
            checked.append(file)
        else:
            if not str(file).startswith("!"):
                project.workspace.resolve(file, project.folder)
            checked.append("./-" if str(file) == "-" else str(file))
    return checked


def _spec_name(turn: Turn, project: Project) -> str:
    command = _RUN.fullmatch(turn.text.strip())
    if name := (command and command[1]) or turn.spec:
        return name
    if not command and WORKSPACE_DEFAULT in project.library.own_paths:
        return WORKSPACE_DEFAULT
    raise ChooseSpecError(spec_choices(project))


def _record(value: Any, field: str, key: str) -> dict[str, str]:
    if not isinstance(value, Mapping) or not all(isinstance(value.get(name), str) for name in (key, "content")):
        raise InputError(f"each of a turn's '{field}' has '{key}' and 'content', both text")
    return {key: value[key], "content": value["content"]}
