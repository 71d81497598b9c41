"""A Plan as versioned JSON, which `schemas/plan.schema.json` describes."""

import hashlib
from collections.abc import Mapping
from dataclasses import MISSING, fields, is_dataclass, replace
from pathlib import Path
from typing import Any

from promptc.errors import InputError
from promptc.plan import AnswerRules, BlockUse, Cut, Origin, Plan, Screened, SeenFile, SystemUse
from promptc.request import WITHHELD, Connection, Request, ToolSchema
from promptc.settings.references import shown_options, spells_key

VERSION = 1

_NESTED: dict[type, dict[str, type]] = {
    Plan: {
        **{"request": Request, "answer": AnswerRules, "steps": Plan, "items": Plan, "system": SystemUse},
        **{"blocks": BlockUse, "cuts": Cut, "seen": SeenFile, "screened": Screened, "origin": Origin},
    },
    Request: {"tools": ToolSchema, "connection": Connection},
}


def plan_to_json(plan: Plan) -> dict[str, Any]:
    if plan.scope is not None and needs_spec(plan):
        plan = replace(plan, origin=_origin(plan.scope))
    return {"version": VERSION, "tokens": plan.tokens, **to_plain(plan)}


def read_plan(path: Path, name: str) -> Plan:
    from promptc.documents.reader import read_document
    from promptc.documents.validation import validate

    document = read_document(path, name)
    version = document.data.get("version") if isinstance(document.data, dict) else None
    if version != VERSION:
        cause = f"has plan format {version}, which this promptc cannot read" if version else "is not a plan"
        raise InputError(f"{name} {cause}", hint="make one with: promptc compile SPEC --format plan")
    if faults := validate(document, "plan"):
        raise InputError(faults)
    plan: Plan = from_plain(Plan, document.data)
    return plan


def needs_spec(plan: Plan) -> bool:
    """Whether a run needs more than the one request that the plan holds."""
    if plan.request is None or plan.steps or plan.writes:
        return plan.action != "skip"
    return bool(plan.request.tools or plan.servers) or _spells_key(plan.request.connection)


def spec_digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def to_plain(value: Any) -> Any:
    """JSON data for one of the frozen classes. Fields at their default are left out, and so is any key."""
    if isinstance(value, Connection) and _spells_key(value):
        value = replace(value, api_key=WITHHELD)
    if isinstance(value, Request):
        value = replace(value, options=shown_options(value.options))
    if is_dataclass(value):
        own = [(field, getattr(value, field.name)) for field in fields(value) if field.compare]
        return {_camel(field.name): to_plain(item) for field, item in own if item != field.default}
    return [to_plain(item) for item in value] if isinstance(value, tuple) else value


def from_plain(kind: Any, data: Mapping[str, Any]) -> Any:
    values = {}
    for field in fields(kind):
        value = data.get(_camel(field.name), MISSING)
        if value is MISSING:
            continue
        if inner := _NESTED.get(kind, {}).get(field.name):
            value = [from_plain(inner, item) for item in value] if isinstance(value, list) else from_plain(inner, value)
        values[field.name] = tuple(value) if isinstance(value, list) and "tuple" in str(field.type) else value
    return kind(**values)


def _spells_key(connection: Connection | None) -> bool:
    return bool(connection and connection.api_key and spells_key(connection.api_key))


def _origin(scope: Any) -> Origin:
    source, root = scope.spec.document.source, scope.project.workspace.root
    declared = scope.spec.task.parameters or {}
    uses = scope.spec.task.uses
    values = {name: value for name, value in scope.variables.items() if name not in declared}
    values = {name: value for name, value in values.items() if name in uses or "*" in uses}
    files = tuple(
        file.path
        if file.location and file.location.is_relative_to(root)
        else {"path": file.path, "content": file.content}
        for file in scope.files
    )
    path = scope.spec.id if source.path.startswith("<") else source.path
    return Origin(path, spec_digest(source.text), values | scope.arguments, files, scope.override)


def _camel(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(word.title() for word in rest)
