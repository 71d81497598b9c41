"""Prompty at its fastest: one loaded file and one shared client, 64 rows at once."""

import asyncio
import sys

import prompty
from openai import AsyncOpenAI


async def main() -> None:
    prompty.register_connection("shared", client=AsyncOpenAI())
    agent = prompty.load("shared.prompty")
    slots = asyncio.Semaphore(64)

    async def ask(row: int) -> None:
        async with slots:
            print(await prompty.invoke_async(agent, {"question": f"mark{row}"}))

    await asyncio.gather(*map(ask, range(int(sys.argv[1]))))


asyncio.run(main())
