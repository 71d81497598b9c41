"""Servers and sandboxes that a run opens on first use, and always closes."""

import asyncio
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from typing import Any


class Resources:
    def __init__(self) -> None:
        self._opened: dict[str, asyncio.Future[Any]] = {}
        self._keepers: dict[str, asyncio.Task[None]] = {}
        self._closing = asyncio.Event()

    async def get(self, key: str, make: Callable[[], AbstractAsyncContextManager[Any]]) -> Any:
        if key not in self._opened:
            opened = self._opened[key] = asyncio.get_running_loop().create_future()
            self._keepers[key] = asyncio.create_task(self._keep(make, opened))
        return await asyncio.shield(self._opened[key])

    async def close(self) -> None:
        self._closing.set()
        for key, keeper in self._keepers.items():
            if not self._opened[key].done():
                keeper.cancel()
        if self._keepers:
            await asyncio.gather(*self._keepers.values(), return_exceptions=True)

    async def _keep(self, make: Callable[[], AbstractAsyncContextManager[Any]], opened: asyncio.Future[Any]) -> None:
        """Task groups inside a resource must be left by the task that entered them, so each has a task of its own."""
        try:
            async with make() as value:
                opened.set_result(value)
                await self._closing.wait()
        except Exception as error:
            if not opened.done():
                opened.set_exception(error)
                # Whoever asked may have timed out, and asyncio logs an error that nobody took.
                opened.exception()
