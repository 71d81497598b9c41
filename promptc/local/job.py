"""What the chat model is asked to do, as plain data that crosses to its process."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from promptc.errors import InputError

_ROLES = {"developer": "system", "tool": "user"}


@dataclass(frozen=True)
class Job:
    turns: Sequence[tuple[str, str]]
    """Role and text."""
    schema: Mapping[str, Any] | None = None
    max_tokens: int | None = None
    temperature: float = 0.0
    top_p: float = 1.0
    top_k: int = 0
    seed: int | None = None
    stop: Sequence[str] = ()


def read_job(messages: Sequence[Mapping[str, Any]], options: Mapping[str, Any]) -> Job:
    """The job that an OpenAI-style request asks for."""
    turns = [(_ROLES.get(each["role"], each["role"]), _text(each.get("content"))) for each in messages]
    wanted = options.get("response_format") or {}
    schema = {"type": "object"} if wanted.get("type") == "json_object" else wanted.get("json_schema", {}).get("schema")
    stop = options.get("stop") or ()
    given = {name: options[name] for name in ("temperature", "top_p", "top_k", "seed") if options.get(name) is not None}
    return Job(
        turns,
        schema,
        max_tokens=options.get("max_completion_tokens") or options.get("max_tokens"),
        stop=[stop] if isinstance(stop, str) else stop,
        **given,
    )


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
