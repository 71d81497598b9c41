"""What the chat model is asked to do, as plain data that crosses to its process."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import yaml

from promptc.errors import InputError

_REPEATED_CHARACTERS = 400
_HISTORY_BLOCK = re.compile(r"^HISTORY:\n(`{3,})yaml\n(.*?)\n\1\n", re.MULTILINE | re.DOTALL)
_QUESTION_BLOCK = re.compile(r"^(?:QUESTION|QUERY):\n(`{3,})\n((?:(?!\1).)*)\n\1\s*\Z", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Job:
    turns: Sequence[tuple[str, str]]
    """Role and text."""
    schema: Mapping[str, Any] | None = None
    functions: Mapping[str, Mapping[str, Any]] | None = None
    """Names and schemas. The answer must be a `First step:` line, and then `name({...})` or the word in `instead`."""
    instead: str | None = None
    max_tokens: int | None = None
    temperature: float = 0.0
    top_p: float = 1.0
    top_k: int = 0
    seed: int | None = None
    stop: Sequence[str] = ()


def read_job(messages: Sequence[Mapping[str, Any]], options: Mapping[str, Any]) -> Job:
    """The job that an OpenAI-style request asks for."""
    wanted = options.get("response_format") or {}
    schema = {"type": "object"} if wanted.get("type") == "json_object" else wanted.get("json_schema", {}).get("schema")
    stop = options.get("stop") or ()
    given = {name: options[name] for name in ("temperature", "top_p", "top_k", "seed") if options.get(name) is not None}
    return Job(
        _turns(messages),
        schema,
        max_tokens=options.get("max_completion_tokens") or options.get("max_tokens"),
        stop=[stop] if isinstance(stop, str) else stop,
        **given,
    )


def question_of(message: Mapping[str, Any]) -> str:
    """What a user's message asks: its last block if that is named QUESTION or QUERY, else all of it."""
    text = _text(message.get("content"))
    return found[2] if (found := _QUESTION_BLOCK.search(text)) else text


def _turns(messages: Sequence[Mapping[str, Any]]) -> list[tuple[str, str]]:
    """The model knows no tool role. A result becomes its own first step, and the question is put again."""
    turns: list[tuple[str, str]] = []
    calls: dict[str, str] = {}
    question = ""
    for message in messages:
        role, text = message["role"], _text(message.get("content"))
        if made := message.get("tool_calls"):
            calls.update((call["id"], _written(call["function"])) for call in made)
        elif role == "tool":
            turns.append(("assistant", f"First, {calls.get(message['tool_call_id'], 'the result')} = {text}"))
            turns.append(("user", f"Finish from there: {question.strip()[-_REPEATED_CHARACTERS:]}"))
        elif role == "user":
            question = question_of(message)
            turns += _as_chat(text)
        else:
            turns.append(("system" if role == "developer" else role, text))
    return turns


def _as_chat(text: str) -> list[tuple[str, str]]:
    """A QUESTION block as plain text, after its HISTORY block as turns. The model answers markup with markup."""
    text, asks = _QUESTION_BLOCK.subn(r"\2", text)
    if asks and (found := _HISTORY_BLOCK.search(text)):
        # A history that was cut to fit may be no list of messages any more.
        with suppress(yaml.YAMLError, TypeError, KeyError):
            history = [
                ("assistant" if turn["role"] == "assistant" else "user", str(turn["content"]))
                for turn in yaml.safe_load(found[2])
            ]
            return [*history, ("user", (text[: found.start()] + text[found.end() :]).strip())]
    return [("user", text)]


def _written(function: Mapping[str, str]) -> str:
    try:
        values = json.dumps(list(json.loads(function["arguments"]).values()), ensure_ascii=False)[1:-1]
    except (ValueError, AttributeError):
        values = function["arguments"]
    return f"{function['name']}({values})"


def _text(content: str | Sequence[Mapping[str, Any]] | None) -> str:
    if content is None or isinstance(content, str):
        return content or ""
    for part in content:
        if part["type"] != "text":
            kind = part["type"].removesuffix("_url").removeprefix("input_")
            raise InputError(
                f"the embedded model reads text only, and the request has a part of type '{kind}'",
                hint="choose a model that can read it with --model",
            )
    return "\n".join(part["text"] for part in content)
