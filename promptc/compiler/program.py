"""A spec, loaded in its project and ready to be compiled any number of times."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from promptc.compiler.check import load_spec
from promptc.compiler.scope import Project, Scope
from promptc.compiler.tasks import compile_task
from promptc.compiler.variables import bind_spec, spec_parameters
from promptc.errors import Source
from promptc.plan import Plan
from promptc.spec.model import Parameter, Prompt, Reference, Spec, Task
from promptc.spec.values import fit_value
from promptc.workspace import File


@dataclass(frozen=True)
class Program:
    spec: Spec
    project: Project

    @classmethod
    def load(cls, name: str | Path, project: Project, text: str | None = None) -> "Program":
        """By id or path. `text` stands in for the file's own, as for an editor's unsaved buffer."""
        if text is None:
            return cls(load_spec(project.library.find(str(name), project.folder), project), project)
        path = (project.folder / name).resolve()
        source = Source(project.library.name(path), text.removeprefix("\ufeff").replace("\r\n", "\n"))
        return cls(load_spec(path, project, source), project)

    @property
    def id(self) -> str:
        return self.spec.id

    @property
    def parameters(self) -> dict[str, Parameter]:
        return spec_parameters(self.spec)

    def compile(
        self,
        vars: Mapping[str, Any] | None = None,
        files: Iterable[str | Path | File] = (),
        *,
        model: str | None = None,
        extra_vars: Mapping[str, Any] | None = None,
    ) -> Plan:
        """Renders the spec into what would be sent.

        `files` are files, folders, globs and `!globs`. A name in `vars` that the spec neither declares nor uses is an
        error; `extra_vars` may hold any.
        """
        scope, notes = self.scope(vars or {}, files, model, extra_vars or {})
        return compile_task(self.spec.task, scope, scope=scope, notes=notes)

    def scope(
        self, given: Mapping[str, Any], files: Iterable[str | Path | File], model: str | None, extra: Mapping[str, Any]
    ) -> tuple[Scope, list[str]]:
        if for_system := self._system_variables(given):
            given, extra = {k: v for k, v in given.items() if k not in for_system}, {**extra, **for_system}
        variables, arguments, notes = bind_spec(self.spec, given, extra)
        named = [files] if isinstance(files, str | Path) else list(files)
        found = [file for file in named if isinstance(file, File)]
        if patterns := [str(file) for file in named if not isinstance(file, File)]:
            if all(pattern.startswith("!") for pattern in patterns) and self.spec.task.files:
                found += self.project.workspace.glob([*self.spec.task.files, *patterns], notes.append)
            else:
                found += self.project.workspace.inputs(patterns, self.project.folder, notes.append)
            if _ignores_files(self.spec.task):
                notes.append(f"{self.id} does not use 'files', so the model does not see {', '.join(patterns[:3])}")
        elif not named and self.spec.task.files:
            found = self.project.workspace.glob(self.spec.task.files, notes.append)
        return Scope(self.project, self.spec, variables, arguments, found, bool(named), override=model), notes

    def _system_variables(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """The given values that only a listed system spec takes, as the types that it declares."""
        task, found = self.spec.task, {}
        for entry in task.system or ():
            if isinstance(entry, Reference):
                for name, parameter in spec_parameters(self.project.library.get(entry.id)).items():
                    if name in given and name not in task.uses and name not in (task.parameters or ()):
                        found[name] = fit_value(given[name], parameter.schema, f"'{name}'")
        return found


def _ignores_files(task: Task) -> bool:
    """Whether surely nothing reads the input files. Other specs, steps and tools might."""
    alone = isinstance(task.action, Prompt) and not task.steps and not task.tools
    lists_specs = any(isinstance(entry, Reference) for entry in task.system or ())
    return alone and not lists_specs and "files" not in task.uses
