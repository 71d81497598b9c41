"""Specs, plans, events and results as the page draws them."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from promptc.chat.live_markdown import markdown_parser
from promptc.compiler.estimate import input_cost
from promptc.compiler.program import Program
from promptc.compiler.prompt import message_texts
from promptc.compiler.tokens import count_request, count_text
from promptc.evals.cases import Trial
from promptc.executor.events import Event
from promptc.executor.result import Result, usage_json
from promptc.plan import Plan
from promptc.request import Request
from promptc.servers.spec_calls import takes_files
from promptc.settings import Settings
from promptc.spec.parameters import object_schema
from promptc.spec.summaries import Summary

_SHOWN_ITEMS = 10


def spec_view(program: Program) -> dict[str, Any]:
    spec = program.spec
    return {
        "id": spec.id,
        "title": spec.title,
        "description": spec.task.description,
        "path": spec.document.source.path,
        "parameters": object_schema(program.parameters),
        "files": list(spec.task.files) if takes_files(program) else None,
        "hasTests": bool(spec.document.data.get("tests")),
    }


def plan_view(plan: Plan, settings: Settings) -> dict[str, Any]:
    return {
        "id": plan.id,
        "tasks": list(_tasks(plan, plan.id)),
        "tokens": plan.tokens,
        "cost": input_cost(plan, settings),
        "notes": list(dict.fromkeys(note for task in plan.walk() for note in task.notes)),
    }


def _tasks(plan: Plan, title: str) -> Iterator[dict[str, Any]]:
    for step in plan.steps:
        yield from _tasks(step, f"{title} / {step.id}")
    if plan.action != "steps":
        task = {"title": title, "action": plan.action, "pending": plan.pending, "text": plan.text, "argv": plan.argv}
        hidden = {"items": len(plan.items), "hiddenItems": max(0, len(plan.items) - _SHOWN_ITEMS)}
        yield task | hidden | (_request(plan, plan.request) if plan.request else {})
    for item in plan.items[:_SHOWN_ITEMS]:
        yield from _tasks(item, f"{title} / {item.id}")


def _request(plan: Plan, request: Request) -> dict[str, Any]:
    """`shares` add up to the request's tokens: each block, then what is left of each role, then tools and schema."""
    total = plan.tokens - sum(step.tokens for step in plan.steps)
    empty = count_request([], (), None, plan.encoding)
    counts = [count_request([message], (), None, plan.encoding) - empty for message in request.messages]
    shares: dict[str, int] = {}
    for message, tokens in zip(request.messages, counts, strict=True):
        shares[message["role"]] = shares.get(message["role"], 0) + tokens
    blocks = []
    for block in plan.blocks:
        role = next((one["role"] for one in request.messages if _holds(one, block.text)), None)
        if role and (tokens := min(count_text(block.text, plan.encoding), shares[role])):
            shares[role] -= tokens
            blocks.append({"name": block.name, "tokens": tokens, "flex": block.flex})
    rest = "tools" if request.native_tools else "schema" if request.schema else "framing"
    parts = [{"name": role, "tokens": tokens} for role, tokens in shares.items()]
    return {
        "model": request.model,
        "messages": request.messages,
        "messageTokens": counts,
        "tools": [{"name": tool.name, "description": tool.description} for tool in request.tools],
        "schema": request.schema,
        "tokens": total,
        "ceiling": plan.ceiling,
        "shares": [*parts, *blocks, {"name": rest, "tokens": total - sum(counts)}],
    }


def _holds(message: dict[str, Any], text: str) -> bool:
    return any(text.strip() in part for part in message_texts([message]))


def event_view(event: Event) -> dict[str, Any]:
    return {**vars(event), "usage": event.usage and usage_json(event.usage)}


def result_view(result: Result) -> dict[str, Any]:
    """Unlike the JSON endpoint's, these diffs are exact: the user approves them, and no model reads them."""
    edits = [edit.to_json() | {"diff": edit.diff(), "checks": edit.checks} for edit in result.edits]
    html = markdown_parser().render(result.text) if result.data is None else None
    return result.to_json() | {"edits": edits, "html": html}


def trial_view(trial: Trial) -> dict[str, Any]:
    return {
        "name": trial.test,
        "status": trial.status,
        "verdicts": list(map(asdict, trial.verdicts)),
        "faults": list(map(str, trial.faults)),
        "answer": trial.answer,
        "usage": usage_json(trial.usage),
    }


def summary_view(summary: Summary) -> dict[str, Any]:
    fields = asdict(summary)
    fields["builtIn"] = fields.pop("built_in")
    return fields
