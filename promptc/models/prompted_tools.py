"""Tools for a model that has no native tool calls: described in the prompt, and called in its text."""

import json
import re
from collections.abc import Iterable, Sequence
from typing import Any

from promptc.request import Message, ToolCall, ToolSchema

OPENING = "<tool_call>"
_CALL = re.compile(r"<tool_call>(.*?)(?:</tool_call>|(?=<tool_call>)|\Z)", re.DOTALL)
_FENCED = re.compile(r"```\w*\s*(.*?)\s*```", re.DOTALL)
_NAME = re.compile(r'"name"\s*:\s*"([^"]*)"')
_OWN_TAG = re.compile(r"<(?=\s*/?\s*tool_(?:call|result))", re.IGNORECASE)


def tool_instructions(tools: Iterable[ToolSchema]) -> str:
    """The text that teaches a model these tools and how to call them."""
    listing = "\n".join(
        _json({"name": tool.name, "description": tool.description, "parameters": dict(tool.parameters)})
        for tool in tools
    )
    return (
        f"You have these tools:\n{listing}\n\n"
        "To use one, write a call in this form and then stop:\n"
        '<tool_call>{"name": "TOOL_NAME", "arguments": {"PARAMETER": VALUE}}</tool_call>\n'
        "Its result comes in the next message. When you have what you need, answer in plain text, with no call."
    )


def as_plain_messages(messages: Iterable[Message]) -> list[Message]:
    """The history with tool calls as the assistant's text, and their results as the user's."""
    plain: list[Message] = []
    names: dict[str, str] = {}
    after_result = False
    for message in messages:
        if message["role"] == "tool":
            name = json.dumps(names.get(message.get("tool_call_id", ""), "tool"))
            # A result is a value: it must not close its own tag or pose as a call.
            result = f"<tool_result name={name}>\n{_OWN_TAG.sub('&lt;', text_of(message))}\n</tool_result>"
            earlier = plain.pop()["content"] + "\n" if after_result else ""
            plain.append({"role": "user", "content": earlier + result})
        elif calls := message.get("tool_calls"):
            names.update((call["id"], call["function"]["name"]) for call in calls)
            lines = [text_of(message), *(_written(call["function"]) for call in calls)]
            plain.append({"role": "assistant", "content": "\n".join(filter(None, lines))})
        else:
            plain.append(message)
        after_result = message["role"] == "tool"
    return plain


def read_calls(text: str, tools: Sequence[ToolSchema], turn: int) -> tuple[str, tuple[ToolCall, ...]]:
    """Split an answer into its prose and its calls. A broken call keeps its text, for the loop to send back."""
    if OPENING in text:
        # Whatever follows a result that the model made up rests on that result.
        prose, _, rest = text.partition(OPENING)
        bodies = _CALL.findall(OPENING + rest.partition("<tool_result")[0])
        found = [call for body in bodies for call in _calls_in(body) or [_broken(body)]]
    else:
        # Small models leave the tags out. An answer that is nothing but calls of known tools still counts.
        prose, found = "", _calls_in(text, needs_arguments=True)
        if not found or not {name for name, _ in found} <= {tool.name for tool in tools}:
            return text, ()
    return prose.strip(), tuple(ToolCall(f"call_{turn}_{n}", *call) for n, call in enumerate(found))


def text_of(message: Message) -> str:
    content = message.get("content") or ""
    return content if isinstance(content, str) else "".join(part.get("text", "") for part in content)


def _calls_in(body: str, *, needs_arguments: bool = False) -> list[tuple[str, str]]:
    fenced = _FENCED.fullmatch(body.strip())
    try:
        data = json.loads(fenced[1] if fenced else body)
    except (ValueError, RecursionError):
        return []
    calls = []
    for item in data if isinstance(data, list) else [data]:
        if not isinstance(item, dict) or not isinstance(item.get("name"), str):
            return []
        arguments = item.get("arguments", item.get("parameters"))
        if arguments is None and needs_arguments:
            return []
        calls.append((item["name"], arguments if isinstance(arguments, str) else _json(arguments or {})))
    return calls


def _broken(body: str) -> tuple[str, str]:
    name = _NAME.search(body)
    return name[1] if name else "unnamed", body.strip()


def _written(function: dict[str, str]) -> str:
    return f'{OPENING}{{"name": {_json(function["name"])}, "arguments": {function["arguments"] or "{}"}}}</tool_call>'


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)
