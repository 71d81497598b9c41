"""What Tab offers in the terminal: commands, spec ids and files."""

import os
import re
from collections.abc import Iterator, Mapping
from functools import cached_property

from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document

from promptc.chat.mentions import mention
from promptc.chat.turn import spec_choices
from promptc.compiler.scope import Project
from promptc.spec.summaries import Summary

_MOST_FILES = 100


class TurnCompleter(Completer):
    """Reads the workspace at most once, so make one for each turn."""

    def __init__(self, project: Project, commands: Mapping[str, str]) -> None:
        self.project = project
        self.commands = commands

    @cached_property
    def _specs(self) -> list[Summary]:
        return spec_choices(self.project)

    @cached_property
    def _paths(self) -> list[str]:
        workspace, folder = self.project.workspace, self.project.folder
        if folder == workspace.root:
            return list(workspace.walk())
        return [os.path.relpath(workspace.root / path, folder).replace("\\", "/") for path in workspace.walk()]

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        text = document.text_before_cursor
        if re.fullmatch(r"/\w*", text):
            for usage, meaning in self.commands.items():
                if usage.startswith(text):
                    yield Completion(usage.split()[0], -len(text), display_meta=meaning)
        elif typed := re.fullmatch(r"/(?:run|spec)\s+(\S*)", text):
            for spec in self._specs:
                if spec.id.lower().startswith(typed[1].lower()):
                    yield Completion(spec.id, -len(typed[1]), display_meta=spec.title or spec.description)
        elif typed := re.search(r'(?<!\S)@(?:"([^"]*)|(\S*))$', text):
            part = (typed[1] or typed[2] or "").lower()
            fitting = [path for path in self._paths if part in path.lower() and path.isprintable()]
            for path in sorted(fitting, key=lambda path: not path.lower().startswith(part))[:_MOST_FILES]:
                yield Completion(mention(path), -len(typed[0]), display=path)
