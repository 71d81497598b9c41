"""What a task is compiled within: the project around it, and the values that reach it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from promptc.errors import InputError
from promptc.request import Connection
from promptc.settings import Settings
from promptc.spec.library import Library
from promptc.spec.model import Spec, Task
from promptc.workspace import File, Workspace

DEFAULT_MODEL = "large"


@dataclass(frozen=True, eq=False)
class Project:
    """A workspace with its settings and specs, each read once."""

    folder: Path
    """Where the user is: the files that they name are relative to it."""
    workspace: Workspace
    settings: Settings
    library: Library
    setups: dict[Any, Any] = field(default_factory=dict, repr=False)
    """What each prompt needs that does not depend on its variables."""
    git: Callable[[Any], Any] | None = field(default=None, repr=False)
    """Wraps the git that templates ask, to record or replay its answers."""

    @classmethod
    def open(cls, folder: Path | str | None = None, environ: Mapping[str, str] | None = None) -> "Project":
        here = Path(folder or Path.cwd()).resolve()
        root = Workspace.find(here).root
        settings = Settings.load(root, environ)
        workspace = Workspace(root, settings.option("redactSecrets", True))
        return cls(here, workspace, settings, Library(workspace, settings))


class Scope(NamedTuple):
    project: Project
    spec: Spec
    variables: Mapping[str, Any]
    arguments: Mapping[str, Any]
    """What a `python` or `call` action passes on when it has no `with`."""
    files: list[File]
    files_named: bool = False
    """The caller named the files, so no default globs apply."""
    model: str = DEFAULT_MODEL
    connection: Connection | None = None
    override: str | None = None
    """`--model`."""
    in_tool: bool = False
    recalled: str = ""
    """For an agent: what the run's memory holds on its question."""
    callers: tuple[str, ...] = ()
    edits: tuple[tuple[str, ...], ...] = ()
    """The `edits` of every task around this one. A write must be within them all."""
    awaited: frozenset[str] = frozenset()
    """Names that hold placeholders, because their steps have not run."""
    unsettled: bool = False
    """An earlier step may change files, or decide that what follows is skipped."""

    def enter(self, task: Task) -> "Scope":
        """The scope inside a task, which may name its own model and files."""
        scope = self
        if self.override and task is self.spec.task and not self.callers:
            # A spec's connection belongs to its provider, so it does not follow a model of another.
            same = task.model is None or _provider(task.model.id) == _provider(self.override)
            scope = scope._replace(model=self.override, connection=task.connection if same else None)
        elif task.model or task.connection:
            scope = scope._replace(model=task.model.id if task.model else self.model, connection=task.connection)
        if task.edits is not None:
            scope = scope._replace(edits=(*self.edits, task.edits))
        # The first spec's default files were found when its scope was made.
        found = self.files and task is self.spec.task and not self.callers
        if task.files and not self.files_named and not found:
            files = self.project.workspace.glob(task.files)
            if not files:
                hint = "name some files on the command line"
                raise InputError(f"no file matches {', '.join(task.files)}", task.position, hint)
            scope = scope._replace(files=files)
        return scope

    def with_value(self, name: str, value: Any) -> "Scope":
        return self._replace(variables={**self.variables, name: value})

    def for_step(self) -> "Scope":
        return self._replace(arguments={}, recalled="")


def _provider(model: str) -> str:
    return model.replace("/", ":").partition(":")[0]
