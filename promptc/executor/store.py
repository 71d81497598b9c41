"""How requests and answers are kept on disk, for recordings and for the cache alike."""

import hashlib
import json
import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import yaml

from promptc.compiler.results import to_json
from promptc.errors import InputError, Position
from promptc.request import Reply, Request, ToolCall, Usage

VERSION = 1

_ENCODED_BYTES = re.compile(r'(?:(?<=;base64,)|(?<="data": "))[A-Za-z0-9+/=]{200,}')
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def digest(record: Any) -> str:
    return hashlib.sha256(json.dumps(record, sort_keys=True).encode()).hexdigest()


def plain(value: Any, clean: Callable[[str], str] = str) -> Any:
    """The value as JSON data that any YAML reader takes, with `clean` applied to each text in it."""
    return _each_text(json.loads(to_json(value).encode(errors="replace")), clean)


def _each_text(value: Any, clean: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {clean(key): _each_text(item, clean) for key, item in value.items()}
    if isinstance(value, list):
        return [_each_text(item, clean) for item in value]
    return clean(value) if isinstance(value, str) else value


def request_record(request: Request) -> dict[str, Any]:
    """All that decides an answer, without the connection. Images and other bytes stand as their hashes."""
    record = {
        "model": request.model,
        "api": request.api != "chat" and request.api,
        "options": request.options,
        "tools": [_filled(vars(tool)) for tool in request.tools],
        "promptedTools": request.prompted_tools,
        "schema": request.schema,
        "messages": request.messages,
    }
    text = _ENCODED_BYTES.sub(lambda found: f"(sha256 {digest(found[0])})", to_json(_filled(record)))
    hashed: dict[str, Any] = json.loads(text.encode(errors="replace"))
    return hashed


def reply_record(reply: Reply) -> dict[str, Any]:
    record = {
        "text": reply.text,
        "toolCalls": [vars(call) for call in reply.tool_calls],
        "finishReason": reply.finish_reason != "stop" and reply.finish_reason,
        "data": reply.data,
        "carried": reply.carried,
    }
    return _filled(record) | {"inputTokens": reply.usage.input_tokens, "outputTokens": reply.usage.output_tokens}


def kept_reply(record: Mapping[str, Any]) -> Reply:
    """It counts as no call, and costs nothing."""
    return Reply(
        record.get("text", ""),
        tuple(ToolCall(**call) for call in record.get("toolCalls", ())),
        record.get("finishReason", "stop"),
        Usage(record["inputTokens"], record["outputTokens"]),
        record.get("data"),
        record.get("carried", {}),
    )


def _filled(record: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in record.items() if value}


class _Dumper(yaml.SafeDumper):
    def represent_text(self, text: str) -> yaml.Node:
        # Only between double quotes do these line ends come back as they were.
        style = '"' if re.search("[\x85\u2028\u2029]", text) else "|" if "\n" in text else None
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)

    def ignore_aliases(self, data: Any) -> bool:
        return True


_Dumper.add_representer(str, _Dumper.represent_text)


def readable(record: Any) -> str:
    return yaml.dump(record, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=2**30)


def write_store(path: Path, record: Mapping[str, Any], heading: str = "") -> None:
    """A reader sees the old file or the new, never a part."""
    scratch = path.with_name(f".{path.name}.{os.urandom(4).hex()}")
    try:
        with scratch.open("xb") as file:
            file.write((heading + readable({"version": VERSION, **record})).encode())
        scratch.replace(path)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    finally:
        scratch.unlink(missing_ok=True)


def read_store(path: Path, name: str) -> dict[str, Any]:
    try:
        record = yaml.load(path.read_bytes(), _LOADER)
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror}") from None
    except (yaml.YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        raise damaged(name, mark.line + 1 if mark else 1) from None
    if not isinstance(record, dict) or "version" not in record:
        raise damaged(name)
    if record["version"] != VERSION:
        cause = f"this recording has version {record['version']}, and this promptc reads version {VERSION}"
        raise InputError(cause, Position(name), "delete it and record again, or change promptc")
    return record


def damaged(name: str, line: int = 1) -> InputError:
    return InputError("this recording is damaged", Position(name, line), "delete it and record again")
