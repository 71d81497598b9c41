"""An OpenAI-style model server on loopback, cheap enough not to be what a benchmark measures.

For each `markN` in a request, its answer has `seenN`. That lets a job prove that every prompt made the round trip.
"""

import asyncio
import json
import random
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http import HTTPStatus
from http.client import HTTPConnection

_USAGE = {"prompt_tokens": 20, "completion_tokens": 5, "total_tokens": 25}


@dataclass(frozen=True)
class ModelServer:
    port: int

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}/v1"

    def take_count(self) -> int:
        """The number of model calls since this was last asked."""
        connection = HTTPConnection("127.0.0.1", self.port)
        connection.request("GET", "/count")
        count = int(connection.getresponse().read())
        connection.close()
        return count


@contextmanager
def model_server(latency: float = 0.0, failure_rate: float = 0.0) -> Iterator[ModelServer]:
    command = [sys.executable, "-P", __file__, str(latency), str(failure_rate)]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout
            yield ModelServer(int(process.stdout.readline()))
        finally:
            process.kill()


def _response(status: int, body: str, kind: str = "application/json") -> bytes:
    head = f"HTTP/1.1 {status} {HTTPStatus(status).phrase}\r\ncontent-type: {kind}\r\ncontent-length: {len(body)}"
    return f"{head}\r\n\r\n{body}".encode()


def _completion(body: bytes) -> bytes:
    request = json.loads(body)
    text = " ".join(f"seen{mark.decode()}" for mark in re.findall(rb"mark(\d+)", body)) or "ok"
    message = {"role": "assistant", "content": text}
    common = {"id": "chatcmpl-1", "created": 1, "model": request["model"]}
    if not request.get("stream"):
        choices = [{"index": 0, "message": message, "finish_reason": "stop"}]
        return _response(200, json.dumps({**common, "object": "chat.completion", "choices": choices, "usage": _USAGE}))
    chunks: list[dict[str, object]] = [
        {"choices": [{"index": 0, "delta": message, "finish_reason": None}]},
        {"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}], "usage": _USAGE},
    ]
    events = [json.dumps({**common, "object": "chat.completion.chunk", **chunk}) for chunk in chunks]
    return _response(200, "".join(f"data: {event}\n\n" for event in [*events, "[DONE]"]), "text/event-stream")


async def _serve(latency: float, failure_rate: float) -> None:
    count = 0
    chance = random.Random(0)

    async def respond(head: bytes, body: bytes) -> bytes:
        nonlocal count
        if head.startswith(b"get /count "):
            taken, count = count, 0
            return _response(200, str(taken))
        if not head.startswith(b"post /v1/chat/completions"):
            return _response(404, "{}")
        count += 1
        await asyncio.sleep(latency)
        if chance.random() < failure_rate:
            return _response(503, '{"error": {"message": "overloaded"}}')
        return _completion(body)

    async def converse(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while True:
                head = (await reader.readuntil(b"\r\n\r\n")).lower()
                length = re.search(rb"content-length: *(\d+)", head)
                writer.write(await respond(head, await reader.readexactly(int(length[1]) if length else 0)))
        writer.close()

    server = await asyncio.start_server(converse, "127.0.0.1", 0, backlog=1024)
    print(server.sockets[0].getsockname()[1], flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        asyncio.run(_serve(*map(float, sys.argv[1:])))
