"""What the text in the editor compiles to."""

from collections.abc import Callable
from pathlib import Path

from promptc.compiler.results import Placeholder
from promptc.compiler.scope import Project
from promptc.errors import PromptcError
from promptc.plan import Plan
from promptc.servers.lsp.buffer import Buffer
from promptc.settings import Settings
from promptc.workspace import File

PlanView = Callable[[Plan, Settings], str]


class _Blank(Placeholder):
    """A value that only a run will have."""

    def part(self, key: object) -> "_Blank":
        return _Blank(super().part(key)._name)

    def __repr__(self) -> str:
        return f"⟨{self._name.replace('[Ellipsis]', '[…]')}⟩"


def preview(buffer: Buffer, folder: Path, view: PlanView) -> str:
    """Runs in a thread of its own, so it shares no project with the checker."""
    try:
        project = Project.open(folder)
        program = buffer.load(project)
        task = program.spec.task
        blanks = {
            name: _Blank(name)
            for name, parameter in program.parameters.items()
            if parameter.required and not parameter.kind and name not in program.spec.sample
        }
        files = [File.from_text("⟨file⟩", "⟨its content⟩")] if "files" in task.uses and not task.files else []
        plan = program.compile(files=files, extra_vars=blanks)
        notes = [f"⟨ ⟩ stands for what a run is given: {', '.join([*blanks, *['files'] * len(files)])}"]
        notes = (notes if blanks or files else []) + [note for each in plan.walk() for note in each.notes]
        return "".join(f"note: {note}\n" for note in dict.fromkeys(notes)) + view(plan, project.settings)
    except PromptcError as error:
        return f"{error}\n"
