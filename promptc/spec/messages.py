"""Reads the `messages` action, with its example tool calls."""

import json
from typing import Any

from promptc.documents.document import Pointer
from promptc.errors import Fault
from promptc.spec.model import MessageTemplate
from promptc.spec.templates import TemplateReader


def read_messages(items: list[dict[str, Any]], at: Pointer, templates: TemplateReader) -> tuple[MessageTemplate, ...]:
    messages = []
    unanswered: list[str] = []
    for index, item in enumerate(items):
        here = (*at, index)
        fields: dict[str, Any] = {key: item[key] for key in ("name", "tool_call_id") if key in item}
        problem = ""
        if item["role"] == "tool":
            if fields.setdefault("tool_call_id", next(iter(unanswered), None)) in unanswered:
                unanswered.remove(fields["tool_call_id"])
            else:
                problem = "this result answers no tool call above it"
        if "tool_calls" in item:
            calls = [_tool_call(call, f"call_{index}_{n}") for n, call in enumerate(item["tool_calls"])]
            fields["tool_calls"] = calls
            unanswered += [call["id"] for call in calls]
            if item["role"] != "assistant" or not all(isinstance(call["function"]["name"], str) for call in calls):
                problem = "tool calls belong to an assistant message, and each needs a 'name'"
        elif item.get("content") is None and (*here, "content") not in templates.document.keys:
            problem = "a message needs 'content'"
        if problem:
            templates.faults.append(Fault(problem, templates.document.position(here)))
        content = templates.text(_joined(item.get("content") or ""), (*here, "content"))
        messages.append(MessageTemplate(item["role"], content, fields))
    return tuple(messages)


def _joined(content: str | list[dict[str, Any]]) -> str:
    """OpenAI's list of parts, as the one template that gives those parts."""
    if isinstance(content, str):
        return content
    return "\n".join(part["text"] if "text" in part else f"![]({part['image_url']['url']})" for part in content)


def _tool_call(call: dict[str, Any], default_id: str) -> dict[str, Any]:
    function = call["function"] if isinstance(call.get("function"), dict) else call
    arguments = function.get("arguments", {})
    encoded = arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
    return {
        "id": str(call.get("id", default_id)),
        "type": "function",
        "function": {"name": function.get("name"), "arguments": encoded},
    }
