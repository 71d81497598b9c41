"""JSON in and out, with errors as statuses."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable, Coroutine, Mapping
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from promptc.chat.turn import ChooseSpecError
from promptc.compiler.results import to_json
from promptc.errors import InputError, PromptcError, RefusedError, suggest
from promptc.servers.playground.views import summary_view

MAX_BODY_BYTES = 16 * 2**20

Emit = Callable[[Mapping[str, Any]], None]

_KINDS = {str: "text", dict: "an object", list: "a list", bool: "true or false"}


async def read_body(request: Request, fields: Mapping[str, type]) -> dict[str, Any]:
    """A JSON object that has only these fields. No body counts as an empty one, and null as a field left out."""
    raw = bytearray()
    async for chunk in request.stream():
        raw += chunk
        if len(raw) > MAX_BODY_BYTES:
            raise HTTPException(413, f"the body is over {MAX_BODY_BYTES // 2**20} MB")
    try:
        body = json.loads(raw or "{}")
    except (ValueError, RecursionError) as error:
        raise InputError(f"the body is not JSON: {error}") from None
    if not isinstance(body, dict):
        raise InputError("the body must be a JSON object")
    for name, value in body.items():
        if name not in fields:
            raise InputError(f"unknown field '{name}'", hint=suggest(name, fields) or f"use {', '.join(fields)}")
        if not isinstance(value, fields[name] | None):
            raise InputError(f"'{name}' must be {_KINDS.get(fields[name], 'a list or text')}")
    return {name: value for name, value in body.items() if value is not None}


def respond(data: Any, status: int = 200) -> Response:
    return Response(to_json(data).encode(errors="replace"), status, media_type="application/json")


def error_json(error: PromptcError) -> dict[str, Any]:
    choices = {"choices": list(map(summary_view, error.choices))} if isinstance(error, ChooseSpecError) else {}
    return {"error": str(error), "exitCode": error.exit_code, **choices}


def status_of(error: PromptcError) -> int:
    return 400 if isinstance(error, InputError) else 422 if isinstance(error, RefusedError) else 502


async def respond_to_error(_: Request, error: Exception) -> Response:
    if isinstance(error, PromptcError):
        return respond(error_json(error), status_of(error))
    assert isinstance(error, HTTPException)
    return respond({"error": error.detail}, error.status_code)


def stream(work: Callable[[Emit], Coroutine[Any, Any, None]]) -> Response:
    """A line of JSON for each thing that the work emits, from any thread. The work stops when the client leaves."""
    loop = asyncio.get_running_loop()
    lines: asyncio.Queue[bytes] = asyncio.Queue()

    def put(line: bytes) -> None:
        if not loop.is_closed():
            loop.call_soon_threadsafe(lines.put_nowait, line)

    def emit(data: Mapping[str, Any]) -> None:
        put(to_json(data).encode(errors="replace") + b"\n")

    async def body() -> AsyncIterator[bytes]:
        task = asyncio.create_task(work(emit))
        task.add_done_callback(lambda _: put(b""))
        try:
            while line := await lines.get():
                yield line
            await task
        except PromptcError as error:
            yield to_json(error_json(error)).encode(errors="replace") + b"\n"
        finally:
            task.cancel()

    return StreamingResponse(body(), media_type="application/x-ndjson")
