"""A `.prompt.yml` file of GitHub Models, as the data of a YAML spec."""

import json
import re
from typing import Any

from promptc.documents.document import Document
from promptc.documents.reader import parse_document
from promptc.errors import InputError, Source
from promptc.spec.prompty.fields import Field, texts, translated
from promptc.spec.prompty.models import read_options

_PLACEHOLDER = re.compile(r"\{\{\s*([\w.-]+)\s*\}\}")
_MEANS_MORE_IN_JINJA = re.compile(r"\{(?=[{%#]|\Z)|!(?=\[)")
_JINJA_WORDS = frozenset(("true", "false", "none", "not", "self", "vars"))
_PUBLISHERS = {"": "openai", "openai": "openai", "deepseek": "deepseek", "xai": "xai", "mistral-ai": "mistral"}
_PATTERNS = {"startsWith": r"(?i)\A{}", "endsWith": r"(?i){}\s*\Z"}


def github_document(source: Source, notes: list[str]) -> Document:
    """`notes` gets what could not be carried over."""
    original = parse_document(source)
    file = Field(original.data)
    if not isinstance(file.get("messages").value, list):
        raise InputError("a GitHub prompt file needs a list of 'messages'", original.position(()))
    spec: dict[str, Any] = texts(title=file.get("name"), description=file.get("description"))
    if model := file.get("model").text:
        publisher, _, name = model.rpartition("/")
        provider = _PUBLISHERS.get(publisher.lower())
        spec["model"] = f"{provider}:{name}" if provider else f"github:{model}"
        if not provider:
            notes.append(f"GitHub Models has closed: set 'model' to a provider that serves {model}")
    unsupported: list[str] = []
    spec |= read_options(file.get("modelParameters"), unsupported)
    if kind := file.get("responseFormat"):
        described = {"json_schema": _json(file.get("jsonSchema"), original)} if kind.text == "json_schema" else {}
        spec["responseFormat"] = {"type": kind.text, **described}
    messages = file.get("messages").entries()
    contents = [str(message.get("content").value or "") for message in messages]
    used = {name for content in contents for name in _PLACEHOLDER.findall(content)}
    tests = _tests(file, used, notes)
    spec |= {"system": []} | {key: value for key, value in (("tests", tests), ("unsupported", unsupported)) if value}
    spec["messages"] = [
        message.becomes({"role": message.get("role").text.lower(), "content": _as_jinja(content)})
        for message, content in zip(messages, contents, strict=True)
    ]
    return translated(spec, original)


def _json(field: Field, original: Document) -> Any:
    try:
        return field.value if isinstance(field.value, dict) else json.loads(field.text)
    except (ValueError, RecursionError):
        raise InputError("'jsonSchema' must hold JSON", original.position(field.at)) from None


def _as_jinja(content: str) -> str:
    """Only `{{name}}` means anything in these files."""
    parts = _PLACEHOLDER.split(content)
    parts[::2] = [_MEANS_MORE_IN_JINJA.sub(r"{{ '\g<0>' }}", text) for text in parts[::2]]
    parts[1::2] = [
        f"{{{{ {name} }}}}" if name.isidentifier() and name.lower() not in _JINJA_WORDS else f'{{{{ vars["{name}"] }}}}'
        for name in parts[1::2]
    ]
    return "".join(parts)


def _tests(file: Field, used: set[str], notes: list[str]) -> list[dict[str, Any]]:
    rows = [row.value for row in file.get("testData").entries() if isinstance(row.value, dict)]
    tests: list[dict[str, Any]] = [{"vars": {key: row[key] for key in row if key in used}} for row in rows]
    for evaluator in file.get("evaluators").entries():
        checks = [(kind, field) for kind, field in evaluator.get("string").items() if field]
        similarity = evaluator.get("uses").text == "github/similarity"
        if not rows or not (checks or similarity):
            notes.append(f"the evaluator '{evaluator.get('name').text}' was left out; write it as a test's 'rubrics'")
        for test, row in zip(tests, rows, strict=True):
            if checks:
                test.setdefault("asserts", []).extend(_assert(kind, _filled(field, row)) for kind, field in checks)
            elif similarity and row.get("expected") is not None:
                test["facts"] = str(row["expected"])
    return tests


def _filled(field: Field, row: dict[str, Any]) -> str:
    return _PLACEHOLDER.sub(lambda found: str(row.get(found[1], found[0])), str(field.value))


def _assert(kind: str, text: str) -> dict[str, str]:
    if kind in _PATTERNS:
        return {"type": "regex", "value": _PATTERNS[kind].format(re.escape(text))}
    return {"type": "icontains" if kind == "contains" else kind, "value": text}
