"""A plan as people read it: each task, its messages, and where the tokens go."""

import json
import shlex
from collections.abc import Iterator
from typing import Any

from promptc.cli.styled import money
from promptc.compiler.estimate import input_cost
from promptc.compiler.tokens import count_request, count_text
from promptc.plan import Cut, Plan
from promptc.request import Message, Request
from promptc.settings import Settings
from promptc.settings.references import shown_options

Line = tuple[str, str]

_BAR = 30
_SHOWN_ITEMS = 10
_SHOWN_CUTS = 8


def plan_lines(plan: Plan, settings: Settings) -> Iterator[Line]:
    yield from _task(plan, plan.id)
    cost = input_cost(plan, settings)
    estimate = money(cost) if cost is None else f"about {money(cost)} before the answer"
    more = ", plus what the steps give" if any(task.pending for task in plan.walk()) else ""
    yield f"{plan.tokens:,} input tokens{more} · {estimate}", "bold"


def _task(plan: Plan, title: str) -> Iterator[Line]:
    for step in plan.steps:
        yield from _task(step, f"{title} / step {step.id}")
    if plan.action == "steps":
        return
    what = {
        "prompt": plan.model or "prompt",
        "run": f"run {shlex.join(plan.argv)}",
        "python": f"python {plan.text}",
        "call": f"call {plan.text}",
        "each": "each" if plan.pending else f"each of {len(plan.items):,} items",
        "skip": "skipped: its condition is false",
        "fail": "cannot be compiled",
    }.get(plan.action, plan.action)
    remarks = [" · preview: compiled again once its steps have run"] * plan.pending + [" · writes a file"] * plan.writes
    yield f"══ {title} · {what}{''.join(remarks)}", "bold cyan"
    if plan.request:
        yield from _request(plan, plan.request)
    elif plan.action in ("text", "fail"):
        yield from _text(plan.text)
    yield "", ""
    for item in plan.items[:_SHOWN_ITEMS]:
        yield from _task(item, f"{title} / {item.id}")
    if len(plan.items) > _SHOWN_ITEMS:
        yield f"… and {len(plan.items) - _SHOWN_ITEMS:,} more items; --format plan holds them all", "dim"


def _request(plan: Plan, request: Request) -> Iterator[Line]:
    if request.options:
        yield (
            "options: "
            + ", ".join(f"{key} {json.dumps(value)}" for key, value in shown_options(request.options).items()),
            "dim",
        )
    for use in plan.system:
        yield f"uses {use.id}, because {use.why}", "dim"
    empty = count_request([], (), None, plan.encoding)
    for message in request.messages:
        tokens = count_request([message], (), None, plan.encoding) - empty
        yield f"── {message['role']}{' ' + message['name'] if 'name' in message else ''} · {tokens:,} tokens", "bold"
        yield from _message(message)
    if request.tools or plan.servers:
        yield "── tools", "bold"
        for tool in request.tools:
            summary = tool.description.partition("\n")[0]
            yield f"{tool.name}({', '.join(tool.parameters.get('properties', ()))}): {summary}", ""
        yield from ((f"the tools of the server '{name}', once it has started", "") for name in plan.servers)
    if request.schema is not None:
        yield "── schema", "bold"
        yield json.dumps(request.schema, ensure_ascii=False), ""
    if plan.blocks:
        yield from _budget(plan, request)


def _message(message: Message) -> Iterator[Line]:
    content = message.get("content") or []
    parts: list[Any] = [{"text": content}] if isinstance(content, str) else content
    for part in parts:
        if "text" in part:
            yield from _text(part["text"])
        else:
            link = part.get("image_url", {}).get("url", "")
            yield f"[{part['type'].removesuffix('_url')}] {link.partition(';base64,')[0]}", "dim"
    for call in message.get("tool_calls", ()):
        yield f"calls {call['function']['name']} {call['function']['arguments']}", "dim"


def _text(text: str) -> Iterator[Line]:
    return ((line, "") for line in text.replace("\r\n", "\n").split("\n"))


def _budget(plan: Plan, request: Request) -> Iterator[Line]:
    total = count_request(request.messages, request.native_tools, request.schema, plan.encoding)
    rows = [
        (block.name + (f" (flex {block.flex:g})" if block.flex else ""), count_text(block.text, plan.encoding))
        for block in plan.blocks
    ]
    rows.append(("everything else", max(0, total - sum(tokens for _, tokens in rows))))
    width = max(len(name) for name, _ in rows)
    yield f"── where the tokens go · {total:,}" + (f" of {plan.ceiling:,}" if plan.ceiling else ""), "bold"
    for name, tokens in rows:
        filled = round(_BAR * tokens / total)
        yield f"{name:<{width}} {tokens:>9,} {'█' * filled}{'░' * (_BAR - filled)} {tokens / total:>4.0%}", ""
    yield from ((_cut(cut), "yellow") for cut in plan.cuts[:_SHOWN_CUTS])
    if len(plan.cuts) > _SHOWN_CUTS:
        yield f"… and {len(plan.cuts) - _SHOWN_CUTS:,} more cuts; --format plan lists them all", "yellow"


def _cut(cut: Cut) -> str:
    what = "left out" if cut.left_out else f"cut to {cut.kept_lines:,} lines"
    return f"{cut.block}{': ' + cut.path if cut.path else ''} {what} ({cut.reason})"
