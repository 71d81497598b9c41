"""Starts a process for each job, and relays what it says."""

import asyncio
import json
import os
import sys
from asyncio.subprocess import PIPE, Process
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

Json = dict[str, Any]

_LONGEST_LINE = 2**30
_SECONDS_TO_END = 5


class Workers:
    def __init__(self) -> None:
        self._spare: Process | None = None
        self._ending: set[asyncio.Task[None]] = set()

    async def run(self, params: Json, tell: Callable[[Json], None], ask: Callable[[Json], Awaitable[Any]]) -> Json:
        """Cancelling it lets the job stop its commands and servers, and kills a job that does not end."""
        process, self._spare = self._spare, None
        if process is None or process.returncode is not None:
            process = await _start()
        assert process.stdout
        try:
            _send(process, params)
            while line := await process.stdout.readline():
                message = json.loads(line)
                if "result" in message:
                    await self._keep_spare()
                    return dict(message["result"])
                if "ask" in message:
                    _send(process, {"number": message["number"], "answer": await ask(message["ask"])})
                else:
                    tell(message)
            return {"error": f"the run ended early, with exit code {await process.wait()}; see the server's log"}
        finally:
            self._end(process)

    async def close(self) -> None:
        if self._spare:
            with suppress(ProcessLookupError):
                self._spare.kill()
            self._end(self._spare)
        await asyncio.gather(*self._ending)

    async def _keep_spare(self) -> None:
        """Who has run once will run again, and need not wait for litellm to be imported."""
        if os.environ.get("PROMPTC_WARM") != "0" and self._spare is None:
            spare = await _start("--spare")
            if self._spare:
                self._end(self._spare)
            self._spare = spare

    def _end(self, process: Process) -> None:
        assert process.stdin
        process.stdin.close()
        self._ending.add(task := asyncio.create_task(_wait_or_kill(process)))
        task.add_done_callback(self._ending.discard)


async def _start(*arguments: str) -> Process:
    # Without -P, a file in the workspace could stand in for a library.
    command = [sys.executable, "-P", "-m", "promptc.servers.lsp.worker", *arguments]
    return await asyncio.create_subprocess_exec(*command, stdin=PIPE, stdout=PIPE, limit=_LONGEST_LINE)


def _send(process: Process, message: Json) -> None:
    assert process.stdin
    process.stdin.write(json.dumps(message).encode() + b"\n")


async def _wait_or_kill(process: Process) -> None:
    try:
        await asyncio.wait_for(process.wait(), _SECONDS_TO_END)
    except TimeoutError:
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()
