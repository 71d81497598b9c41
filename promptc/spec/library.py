"""Finds specs by id or path, in the workspace and then among the built-in ones."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path

from promptc.documents.reader import read_source
from promptc.errors import Fault, InputError, Position, Source, suggest
from promptc.settings import Settings
from promptc.shipped import SPECS
from promptc.spec.fragments import MAX_SPEC_BYTES, reach
from promptc.spec.model import Python, Spec
from promptc.spec.parameters import parameters_of
from promptc.spec.reader import SUFFIXES, read_spec, spec_id
from promptc.workspace import Workspace

FILE_SUFFIXES = (".yaml", ".yml", ".prompty")
_WHERE_IDS_ARE = "'promptc list --all' shows the ids; a spec that a .gitignore lists is found only by its path"


@cache
def built_in_paths() -> dict[str, Path]:
    return {spec_id(path.name): path for path in sorted(SPECS.rglob("*.genai.yaml"))}


class Library:
    """The specs that one workspace can reach. Each is read once."""

    def __init__(self, workspace: Workspace, settings: Settings) -> None:
        self.workspace = workspace
        self.settings = settings
        self._specs: dict[Path, Spec] = {}

    @cached_property
    def own_paths(self) -> dict[str, list[Path]]:
        found: dict[str, list[Path]] = {}
        for relative in self.workspace.walk(SUFFIXES):
            found.setdefault(spec_id(relative), []).append(self.workspace.root / relative)
        return found

    def name(self, path: Path) -> str:
        """What messages call a spec file."""
        if path.is_relative_to(self.workspace.root):
            return path.relative_to(self.workspace.root).as_posix()
        return f"<built-in>/{path.relative_to(SPECS).as_posix()}" if path.is_relative_to(SPECS) else str(path)

    def locate(self, name: str, kind: str = "spec", position: Position | None = None) -> Path:
        own = self.own_paths.get(name, [])
        if len(own) > 1:
            names = " and ".join(map(self.name, own))
            raise InputError(f"the id '{name}' fits {names}", position, "rename one, or give a path")
        if own:
            # A link must not bring in a file from outside, or a protected one.
            self.workspace.resolve(own[0])
            return own[0]
        if name in built_in_paths():
            return built_in_paths()[name]
        hint = suggest(name, [*self.own_paths, *built_in_paths()]) or _WHERE_IDS_ARE
        raise InputError(f"unknown {kind} '{name}'", position, hint)

    def find(self, name: str, folder: Path) -> Path:
        """The file that a user means by an id, or by a path from `folder`."""
        if not name.lower().endswith(FILE_SUFFIXES):
            spelt = [folder / (name + suffix) for suffix in SUFFIXES if Path(name).name != name]
            found = [path for path in spelt if os.path.isfile(path)]  # noqa: PTH113 - is_file raises on a long name
            return found[0].resolve() if len(found) == 1 else self.locate(name)
        path = (folder / name).resolve()
        if not path.exists():
            known = [self.name(path) for paths in self.own_paths.values() for path in paths]
            raise InputError(f"there is no file {name}", hint=suggest(name, known))
        return path

    def select(self, names: Sequence[str], folder: Path) -> list[Path]:
        """The specs that ids, files and folders name; with no names, all of the workspace's."""
        own = [path for paths in self.own_paths.values() for path in paths]
        chosen = [] if names else own
        for name in names:
            place = (folder / name).resolve()
            if "*" in name and not place.exists():
                # Windows' shells, and quotes, leave a glob to the program.
                matched = (self.workspace.root / file.path for file in self.workspace.inputs([name], folder))
                chosen += [path for path in matched if path.name.lower().endswith(FILE_SUFFIXES)]
            elif not place.is_dir() or name in self.own_paths:
                chosen.append(self.find(name, folder))
            elif inside := [path for path in own if path.is_relative_to(place)]:
                chosen += inside
            else:
                chosen += sorted(path for suffix in SUFFIXES for path in place.rglob(f"*{suffix}"))
        return list(dict.fromkeys(chosen))

    def clashes(self) -> Iterator[Fault]:
        for name, (first, *others) in self.own_paths.items():
            for path in others:
                yield Fault(f"{self.name(first)} has the id '{name}' too", Position(self.name(path)), "rename one")

    def source(self, path: Path) -> Source:
        return read_source(path, self.name(path), MAX_SPEC_BYTES)

    def read(self, path: Path, faults: list[Fault], source: Source | None = None) -> Spec:
        checked = source is None and path.is_relative_to(SPECS)
        spec = read_spec(source or self.source(path), path, self.workspace, faults, checked, self.settings)
        return self._with_signature(spec)

    def _with_signature(self, spec: Spec) -> Spec:
        """A spec that only names a Python function takes that function's parameters, as a tool does."""
        task, action = spec.task, spec.task.action
        if not isinstance(action, Python) or action.built_in or task.parameters is not None or task.arguments:
            return spec
        from promptc.spec.signatures import read_signature

        try:
            path = reach(spec.path.parent, self.workspace).resolve(action.module, spec.path.parent)
            signature = read_signature(self.source(path), action.function)
        except InputError:
            # It is reported with the spec's other references.
            return spec
        description = task.description or signature.description
        return replace(
            spec, task=replace(task, description=description, parameters=parameters_of(signature.parameters))
        )

    def get(self, name: str, kind: str = "spec", position: Position | None = None) -> Spec:
        path = self.locate(name, kind, position)
        if path not in self._specs:
            faults: list[Fault] = []
            spec = self.read(path, faults)
            if faults:
                raise InputError(faults)
            self._specs[path] = spec
        return self._specs[path]
