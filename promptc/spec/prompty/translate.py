"""A Prompty file of either generation, as the data of a YAML spec."""

import re
from pathlib import Path
from typing import Any

from promptc.documents.document import Document
from promptc.documents.validation import load_schema
from promptc.errors import InputError, Source
from promptc.spec.fragments import reach
from promptc.spec.prompty.fields import Field, texts, translated
from promptc.spec.prompty.files import Files
from promptc.spec.prompty.models import is_first_generation, read_model
from promptc.spec.prompty.properties import object_of, properties, read_inputs
from promptc.spec.prompty.tools import read_tools
from promptc.workspace import Workspace

_ENGINES = {**dict.fromkeys(("", "jinja", "jinja2", "nunjucks", "liquid"), "jinja"), "mustache": "mustache"}


def prompty_document(source: Source, path: Path, workspace: Workspace) -> Document:
    """Environment references stay as they are, so the data holds no variable's value."""
    files = Files(reach(path.parent, workspace))
    original = files.prompty(source, path)
    matter = Field(original.data)
    model, outputs = matter.get("model"), matter.get("outputs", "outputSchema")
    first = is_first_generation(model) and not any(field.get("kind") for _, field in properties(outputs))
    unsupported: list[str] = []

    spec: dict[str, Any] = texts(title=matter.get("displayName", "name"), description=matter.get("description"))
    spec |= read_model(model, files.defaults(path.parent) if first else {}, unsupported)
    parameters, sample = read_inputs(matter.get("inputs", "inputSchema"))
    sample |= {
        name: field.becomes(_stripped(field.value)) if first else field for name, field in matter.get("sample").items()
    }
    options = model.get("options", "parameters")
    listed = (matter.get("tools"), options.get("tools"), options.get("additionalProperties").get("tools"))
    tools = [tool for collection in listed for tool in read_tools(collection, path.parent, unsupported)]
    # In the first generation `outputs` only documents the answer, which may well be plain text.
    if not first and properties(outputs) and "responseFormat" not in spec:
        spec["schema"] = outputs.becomes(object_of(outputs, strict=True))
    template = {"engine": _engine(matter.get("template"), original), "undefined": "empty", "firstRole": "system"}
    optional = {
        "parameters": parameters,
        "sample": sample,
        "tools": tools,
        "tests": _tests(matter.get("tests")),
        "unsupported": unsupported,
    }
    spec |= {"system": [], "template": template} | {key: value for key, value in optional.items() if value}
    if parameters:
        spec["checkTypes"] = False
    if tools or "schema" in spec:
        spec["nativeOnly"] = True
    return translated(spec | {"prompt": _body(matter.get("instructions"), parameters)}, original)


def _engine(template: Field, original: Document) -> str:
    given = template.get("format", "type") or template
    given = given.get("kind") or given
    if given.word not in _ENGINES:
        raise InputError(
            f"unknown template format '{given.text}'", original.position(given.at), "use jinja2 or mustache"
        )
    return _ENGINES[given.word]


def _body(instructions: Field, parameters: dict[str, Field]) -> Field:
    """A thread that the template does not place follows its last message."""
    text = str(instructions.value or "")
    for name, parameter in parameters.items():
        if parameter.value.get("kind") == "thread" and not re.search(rf"\{{[{{%][^}}]*\b{re.escape(name)}\b", text):
            text += f"\n{{{{ {name} }}}}\n"
    return instructions.becomes(text)


def _tests(tests: Field) -> list[Field]:
    """Prompty has no such key, so it counts only where it holds what a spec's `tests` would."""
    entries = tests.entries()
    known = load_schema("spec")["$defs"]["test"]["properties"].keys() if entries else set()
    return entries if all(isinstance(entry.value, dict) and entry.value.keys() <= known for entry in entries) else []


def _stripped(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _stripped(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_stripped(item) for item in value]
    return value.strip() if isinstance(value, str) else value
