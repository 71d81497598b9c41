"""Text to Spec."""

from pathlib import Path

from promptc.documents.document import Document, Span
from promptc.documents.reader import parse_document
from promptc.documents.validation import drop_invalid, validate
from promptc.errors import Fault, InputError, Source
from promptc.settings import Settings
from promptc.spec.environment import EnvironmentReader
from promptc.spec.flow import step_faults
from promptc.spec.fragments import load_fragment, reach
from promptc.spec.front_matter import split_front_matter
from promptc.spec.model import Spec, TemplateOptions
from promptc.spec.tasks import ACTIONS, TaskReader
from promptc.spec.templates import TemplateReader
from promptc.workspace import Workspace

SUFFIXES = (".genai.yaml", ".genai.yml", ".prompty")


def spec_id(path: str) -> str:
    name = path.rpartition("/")[2]
    return next((name[: -len(end)] for end in SUFFIXES if name.lower().endswith(end)), name.rpartition(".")[0] or name)


def read_spec(
    source: Source,
    path: Path,
    workspace: Workspace,
    faults: list[Fault],
    checked: bool = False,
    settings: Settings | None = None,
) -> Spec:
    """Reads as much of a spec as is sound, and adds what is not to `faults`. Raises only if nothing can be read.

    `checked` skips the schema, for the built-in specs, which the test suite holds to it.
    """
    if is_prompty := path.suffix.lower() == ".prompty":
        from promptc.spec.prompty.translate import prompty_document

        document = prompty_document(source, path, workspace)
    else:
        document = _yaml_document(source, faults)
    # A backslash can spell a reference with other characters.
    if is_prompty or "$" in source.text or "\\" in source.text:
        EnvironmentReader(document, settings or Settings.load(workspace.root), faults).task(document.data)
    invalid = [] if checked else validate(document, "spec")
    if invalid:
        faults += invalid
        drop_invalid(document, "spec")
    data = document.data
    given = data.get("template", {})
    options = TemplateOptions(
        given.get("engine", "jinja"), given.get("undefined", "error"), given.get("firstRole", "user")
    )
    templates = TemplateReader(
        document, options, lambda name: load_fragment(name, path.parent, workspace, options), faults
    )
    tasks = TaskReader(
        templates, lambda name: reach(path.parent, workspace).resolve(name, path.parent), intact=not invalid
    )
    name = spec_id(path.name)
    task = tasks.task(data, (), "spec", name)
    faults += step_faults(task)
    return Spec(
        name, path, document, task, data.get("title", ""), data.get("group", ""), data.get("sample", {}), options
    )


def _yaml_document(source: Source, faults: list[Fault]) -> Document:
    end, start = split_front_matter(source.text) or (None, len(source.text))
    document = parse_document(source, end, faults)
    body = source.text[start:]
    if document.data is None:
        document = Document(source, {})
    if not isinstance(document.data, dict):
        raise InputError("a spec is a mapping of keys", document.position(()), "start with a line such as 'prompt: |'")
    if body.strip():
        if action := next((key for key in ACTIONS if key in document.data), None):
            hint = "the body is the prompt; keep one of the two"
            faults.append(Fault(f"this spec has both '{action}' and a body", document.key_position((action,)), hint))
        else:
            document.data["prompt"] = body
            document.values[("prompt",)] = Span(start, len(source.text))
    return document
