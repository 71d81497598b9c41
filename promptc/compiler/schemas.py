"""A `schema` that is an expression, and so is known only when its task is compiled."""

from dataclasses import replace
from functools import lru_cache

from promptc.compiler.render import evaluate
from promptc.compiler.results import StepResult, to_json
from promptc.compiler.state import Rendering
from promptc.documents.reader import parse_document
from promptc.errors import Fault, InputError, Source
from promptc.spec.model import Task
from promptc.spec.parameters import SchemaReader
from promptc.workspace import File


def with_schema(task: Task, rendering: Rendering) -> Task:
    """The expression gives a schema or an example: as data, as JSON or YAML text, or as a file that holds one."""
    value = evaluate(task.schema_from, rendering)
    if isinstance(value, File):
        return _with_schema(task, value.path, value.content)
    if isinstance(value, str | StepResult):
        return _with_schema(task, "schema", str(value))
    return _with_schema(task, "schema.json", to_json(value))


@lru_cache(maxsize=64)
def _with_schema(task: Task, name: str, text: str) -> Task:
    document = parse_document(Source(name, text))
    if not isinstance(document.data, dict | list):
        raise InputError(f"{name} holds neither a JSON Schema nor an example object", task.position)
    faults: list[Fault] = []
    schema = SchemaReader(document, faults).schema(document.data, ())
    if faults:
        raise InputError(faults)
    return replace(task, schema=schema)
