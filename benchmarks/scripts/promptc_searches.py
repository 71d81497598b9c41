"""Times the second and later searches of one run. No model is timed: a vector here is a count of hashed words."""

import asyncio
import statistics
import sys
import time
from pathlib import Path
from zlib import crc32

from promptc.request import Reply
from promptc.settings import Settings
from promptc.tools.retrieval.corpus import open_corpus
from promptc.tools.retrieval.fuzz import fuzz_search
from promptc.tools.retrieval.vector import vector_search
from promptc.workspace import Workspace

GLOB = "docs/*.md"
QUERY = "The lighthouse of the harbour"
WIDTH = 1536


class Context:
    workspace = Workspace(Path.cwd())
    settings = Settings.load(Path.cwd())
    resource = None

    async def ask(self, request):
        vectors = [[0.0] * WIDTH for _ in request.messages]
        for vector, message in zip(vectors, request.messages, strict=True):
            for word in message["content"].partition("\n")[0].split():
                vector[crc32(word.encode()) % WIDTH] += 1
        return Reply("", data=vectors)

    async def shared(self, key, make):
        self.resource = self.resource or await make().__aenter__()
        return self.resource

    def saw(self, file):
        pass

    def note(self, message):
        print(message, file=sys.stderr)


async def main(kind):
    context, times = Context(), []
    for _ in range(6):
        start = time.perf_counter()
        found = fuzz_search(context, QUERY, GLOB) if kind == "words" else await vector_search(context, QUERY, GLOB)
        times.append(time.perf_counter() - start)
    with open_corpus(context, GLOB) as corpus:
        print(f"passages: {len(corpus.digests())}")
    print(f"best: {found[0]['path']}\nfirst: {times[0]}\nseconds: {statistics.median(times[1:])}")


asyncio.run(main(sys.argv[1]))
