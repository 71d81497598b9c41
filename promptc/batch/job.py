"""What is the same for every row, and the digests by which a change to it is noticed."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields, is_dataclass
from pathlib import Path
from typing import Any

from jinja2 import nodes

from promptc.compiler.program import Program
from promptc.compiler.scope import DEFAULT_MODEL
from promptc.compiler.toolset import python_file
from promptc.errors import InputError
from promptc.models.aliases import resolve_model
from promptc.shipped import SPECS
from promptc.spec.analysis import parse
from promptc.spec.fragments import load_fragment
from promptc.spec.model import Python, Reference, Spec, Task, Template

_NOT_SENT = ("tests", "title", "group")
_INCLUDES = (nodes.Include, nodes.Extends, nodes.Import, nodes.FromImport)


@dataclass(frozen=True)
class Job:
    """All that another process needs to run rows. It holds no key."""

    spec: str
    folder: Path
    vars: Mapping[str, Any] = field(default_factory=dict)
    extra_vars: Mapping[str, Any] = field(default_factory=dict)
    model: str | None = None
    max_tool_calls: int = 100


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, default=str).encode()).hexdigest()


class Sources:
    """A spec with all that it brings in: includes, other specs, Python files and models."""

    def __init__(self, program: Program, job: Job) -> None:
        self._project, self._job, self._top = program.project, job, program.spec.task
        self._texts: dict[str, Any] = {}
        self.models: dict[str, str] = {}
        """Each name that the job gives a model, with the model that serves it here."""
        self._add_model(job.model or (self._top.model.id if self._top.model else DEFAULT_MODEL))
        self._add_spec(program.spec)

    @property
    def digests(self) -> dict[str, str]:
        """By what a message calls each part."""
        return {
            "the spec": digest(list(self._texts.values())),
            "the model": digest(sorted(set(self.models.values()))),
            "the variables": digest(sorted({**self._job.extra_vars, **self._job.vars}.items(), key=str)),
        }

    def _add_model(self, name: str) -> None:
        self.models[name] = resolve_model(name, self._project.settings).model or name

    def _add_spec(self, spec: Spec) -> None:
        if str(spec.path) in self._texts:
            return
        # A built-in spec changes with promptc itself, and a batch outlives a release.
        data = {key: value for key, value in spec.document.data.items() if key not in _NOT_SENT}
        self._texts[str(spec.path)] = spec.id if spec.path.is_relative_to(SPECS) else data
        for part in _parts(spec.task):
            if isinstance(part, Template):
                self._add_includes(part, spec)
            elif isinstance(part, Task) and part.model and part is not self._top:
                self._add_model(part.model.id)
            elif isinstance(part, Python) and not part.built_in:
                path = python_file(part, spec, self._project)
                self._texts[str(path)] = path.read_bytes().splitlines()
            elif isinstance(part, Reference):
                # Not every reference is to a spec: a model's name is one too.
                with suppress(InputError):
                    self._add_spec(self._project.library.get(part.id))

    def _add_includes(self, template: Template, spec: Spec) -> None:
        if "{%" not in template.text or template.options.engine != "jinja":
            return
        for node in parse(template.text, template.expression).find_all(_INCLUDES):
            # A name that is chosen while rendering still often spells out its choices.
            for name in (str(found.value) for found in node.find_all(nodes.Const)):
                if (key := str(spec.path.parent / name)) not in self._texts:
                    with suppress(InputError):
                        fragment = load_fragment(name, spec.path.parent, self._project.workspace, spec.options)
                        self._texts[key] = fragment.text
                        self._add_includes(fragment, spec)


def _parts(value: Any) -> Iterator[Any]:
    yield value
    inside: Any = ()
    if isinstance(value, Mapping):
        inside = value.values()
    elif isinstance(value, list | tuple):
        inside = value
    elif is_dataclass(value) and not isinstance(value, Template | Reference):
        inside = (getattr(value, each.name) for each in fields(value) if not each.name.endswith("uses"))
    for item in inside:
        yield from _parts(item)
