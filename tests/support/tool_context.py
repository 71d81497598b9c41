"""A ToolContext over a real folder, for testing tools without a run."""

import asyncio
from contextlib import AsyncExitStack

from promptc.settings import Settings
from promptc.workspace import Workspace


class Context:
    """Use it as `async with Context(folder) as context`, or through `run`, so that shared resources get closed.

    `answer` turns a Request into a Reply. `requests`, `seen` and `notes` hold what the tool did.
    """

    def __init__(self, root, environ=None, answer=None):
        self.workspace = Workspace(root)
        self.settings = Settings.load(self.workspace.root, {"XDG_CONFIG_HOME": str(root / ".none"), **(environ or {})})
        self.answer = answer
        self.requests, self.seen, self.notes = [], [], []
        self._resources = {}
        self._exits = AsyncExitStack()

    async def __aenter__(self):
        self._opening = asyncio.Lock()
        return self

    async def __aexit__(self, *_):
        self._resources.clear()
        await self._exits.aclose()

    def run(self, tool, *arguments, **named):
        """Call one async tool in a run of its own."""

        async def call():
            async with self:
                return await tool(self, *arguments, **named)

        return asyncio.run(call())

    async def ask(self, request):
        self.requests.append(request)
        reply = self.answer(request)
        return await reply if asyncio.iscoroutine(reply) else reply

    async def shared(self, key, make):
        async with self._opening:
            if key not in self._resources:
                self._resources[key] = await self._exits.enter_async_context(make())
        return self._resources[key]

    def saw(self, file):
        self.seen.append(file)

    def note(self, message):
        self.notes.append(message)


def write_files(root, files):
    """Write each name's text or bytes under a folder, line ends as given."""
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())
