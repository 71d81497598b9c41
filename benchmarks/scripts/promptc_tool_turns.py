"""Times the mean turn of a conversation that calls a file tool, a Python tool and a template tool in turn.

The model's answers are given at once, in its place, so all the time is promptc's.
"""

import asyncio
import sys
import time

import promptc
from promptc.executor.execute import execute
from promptc.executor.options import RunOptions
from promptc.request import Reply, ToolCall

TURNS = int(sys.argv[1])
CALLS = [("fs_read_file", '{"filename": "notes.md"}'), ("add", '{"a": 1, "b": 2}'), ("twice", '{"n": 21}')]


class Model:
    async def model(self, request, call):
        results = [message["content"] for message in request.messages if message["role"] == "tool"]
        if len(results) == TURNS:
            return Reply(f"results: {len(results)}, errors: {sum(text.startswith('Error') for text in results)}")
        return Reply("", (ToolCall(f"call_{len(results)}", *CALLS[len(results) % len(CALLS)]),))

    async def outside(self, name, arguments, call, shown=None):
        return await call()


plan = promptc.load("work").compile()
options = RunOptions(recorder=Model(), on_event=lambda _: None)
asyncio.run(execute(plan, options))
started = time.perf_counter()
result = asyncio.run(execute(plan, options))
print(f"seconds: {(time.perf_counter() - started) / TURNS}")
print(result.text)
