"""Runs plans beside a server's event loop. A run compiles its later steps and tools, which must not stall that loop."""

import asyncio
import threading
from collections.abc import AsyncIterator, Coroutine
from concurrent.futures import Future
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

T = TypeVar("T")

_CLEAN_UP_SECONDS = 5


@dataclass(frozen=True)
class Background:
    loop: asyncio.AbstractEventLoop

    async def run(self, work: Coroutine[Any, Any, T]) -> T:
        """Cancelling this cancels the work."""
        return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, self.loop))


@asynccontextmanager
async def background_loop() -> AsyncIterator[Background]:
    """On leaving, the runs that are under way are cancelled, and get a moment to stop what they started."""
    started: Future[asyncio.AbstractEventLoop] = Future()
    leaving: Future[None] = Future()

    async def wait() -> None:
        started.set_result(asyncio.get_running_loop())
        await asyncio.wrap_future(leaving)

    thread = threading.Thread(target=lambda: asyncio.run(wait()), daemon=True)
    thread.start()
    try:
        yield Background(await asyncio.wrap_future(started))
    finally:
        leaving.set_result(None)
        thread.join(_CLEAN_UP_SECONDS)
