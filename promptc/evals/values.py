"""What an assert's value stands for: a file's content, or a template over the test's variables."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jinja2 import TemplateSyntaxError, nodes

from promptc.compiler.render import render_text
from promptc.compiler.scope import Project, Scope
from promptc.compiler.state import Rendering
from promptc.compiler.variables import defaults, spec_parameters
from promptc.documents.reader import read_document, read_source
from promptc.errors import InputError, Source
from promptc.spec.analysis import analyse, parse
from promptc.spec.fragments import load_fragment, reach
from promptc.spec.model import Spec, Template

FILE = "file://"


def beside(name: str, folder: Path, project: Project) -> Path:
    """A file that a test names. It lies in the workspace or, for a spec outside it, under the test's folder."""
    return reach(folder, project.workspace).resolve(name.removeprefix(FILE), folder)


@dataclass(frozen=True)
class Values:
    spec: Spec
    project: Project
    folder: Path
    given: Mapping[str, Any]

    @property
    def variables(self) -> dict[str, Any]:
        return {**defaults(spec_parameters(self.spec)), **self.spec.sample, **self.given}

    def text_of(self, name: str) -> str:
        path = beside(name, self.folder, self.project)
        return read_source(path, self.project.library.name(path)).text

    def expand(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self.expand(item) if isinstance(item, str) else item for item in value]
        if not isinstance(value, str):
            return value
        if value.startswith(FILE):
            path = beside(value, self.folder, self.project)
            if path.suffix.lower() in (".json", ".yaml", ".yml"):
                return read_document(path, self.project.library.name(path)).data
            return self.text_of(value).strip()
        if not names_in(value) and "endraw" not in value:
            return value
        template = Template(value, Source("the value", value))
        workspace, options = self.project.workspace, self.spec.options
        if faults := analyse(template, lambda name: load_fragment(name, self.folder, workspace, options)):
            raise InputError(faults)
        return render_text(template, Rendering(Scope(self.project, self.spec, self.variables, {}, [])))


def names_in(text: str) -> set[str]:
    """The variables of a template. Text that is none, such as a lone `{{` to look for, has none."""
    if "{{" not in text and "{%" not in text:
        return set()
    try:
        return {node.name for node in parse(text).find_all(nodes.Name)}
    except (TemplateSyntaxError, RecursionError):
        return set()
