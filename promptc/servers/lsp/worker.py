"""The process that does one job, so that a spec's own Python cannot print into the protocol, stall it or end it.

It speaks JSON lines: the job and then answers come in; progress, questions and the result go out. The end of its
input cancels the job.
"""

import asyncio
import json
import os
import sys
import threading
from contextlib import suppress
from itertools import count
from typing import Any, BinaryIO

from promptc.servers.lsp.job import Job, Json


def _private_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Moves the descriptors themselves, as child processes and C libraries know nothing of `sys.stdout`."""
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return pipes


async def _serve(params: Json, incoming: BinaryIO, outgoing: BinaryIO) -> None:
    loop, numbers = asyncio.get_running_loop(), count()
    waiting: dict[int, asyncio.Future[Any]] = {}

    def tell(message: Json) -> None:
        outgoing.write(json.dumps(message).encode() + b"\n")
        outgoing.flush()

    async def ask(question: Json) -> Any:
        answer = waiting[number := next(numbers)] = loop.create_future()
        tell({"ask": question, "number": number})
        return await answer

    def answered(message: Json) -> None:
        if not (answer := waiting.pop(message["number"])).done():
            answer.set_result(message["answer"])

    def listen() -> None:
        with suppress(RuntimeError):
            for line in incoming:
                loop.call_soon_threadsafe(answered, json.loads(line))
            loop.call_soon_threadsafe(job.cancel)

    job = asyncio.create_task(Job(tell, ask).run(params))
    threading.Thread(target=listen, daemon=True).start()
    with suppress(asyncio.CancelledError):
        tell({"result": await job})


def main() -> None:
    incoming, outgoing = _private_pipes()
    if "--spare" in sys.argv:
        from promptc.models.runtime import load_litellm

        load_litellm()
    if line := incoming.readline():
        params = json.loads(line)
        os.chdir(params["folder"])
        asyncio.run(_serve(params, incoming, outgoing))
    sys.stdout.flush()


if __name__ == "__main__":
    main()
