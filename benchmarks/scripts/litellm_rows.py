"""Bare litellm at its fastest, which is the floor for a cold process that calls through it."""

import asyncio
import gc
import json
import sys
from pathlib import Path


async def main() -> None:
    gc.disable()
    import litellm

    gc.freeze()
    gc.enable()
    template = Path("messages.json").read_text()
    slots = asyncio.Semaphore(64)

    async def ask(row: int) -> None:
        async with slots:
            messages = json.loads(template.replace("{{question}}", f"mark{row}"))
            print((await litellm.acompletion("openai/gpt-4o-mini", messages)).choices[0].message.content)

    await asyncio.gather(*map(ask, range(int(sys.argv[1]))))


asyncio.run(main())
gc.freeze()
