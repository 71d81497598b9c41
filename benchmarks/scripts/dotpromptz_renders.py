"""Prints the last of many renders of a compiled prompt, and the seconds that one took."""

import asyncio
import sys
import time
from pathlib import Path

from dotpromptz import Dotprompt
from dotpromptz.typing import DataArgument


async def main() -> None:
    count = int(sys.argv[1])
    render = await Dotprompt().compile(Path("ask.prompt").read_text())
    rendered = await render(DataArgument(input={"question": "first"}))
    start = time.perf_counter()
    for number in range(count):
        rendered = await render(DataArgument(input={"question": f"mark{number}"}))
    print(f"seconds: {(time.perf_counter() - start) / count}\n{rendered.messages}")


asyncio.run(main())
