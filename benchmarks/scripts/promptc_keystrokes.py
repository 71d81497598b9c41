"""Types a changing fault on a spec's last line, and prints the median seconds until its diagnostic came."""

import asyncio
import statistics
import sys
import time
from pathlib import Path

from lsprotocol import types
from pygls.lsp.client import LanguageClient


async def main(path: Path) -> None:
    client, published, seconds = LanguageClient("benchmark", "1"), asyncio.Queue(), []
    client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda params: published.put_nowait(params))
    await client.start_io(sys.executable, "-m", "promptc", "lsp")
    await client.initialize_async(types.InitializeParams(types.ClientCapabilities(), root_uri=path.parent.as_uri()))
    uri, text = path.as_uri(), path.read_text()
    client.text_document_did_open(types.DidOpenTextDocumentParams(types.TextDocumentItem(uri, "promptc", 0, text)))
    await published.get()
    for version in range(1, 30):
        change = types.TextDocumentContentChangeWholeDocument(f"{text}tools: missing{version}\n")
        start = time.perf_counter()
        document = types.VersionedTextDocumentIdentifier(version, uri)
        client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))
        while (last := await published.get()).version != version:
            pass
        seconds.append(time.perf_counter() - start)
    print(f"seconds: {statistics.median(seconds)}\n{last.diagnostics}")
    await client.shutdown_async(None)
    client.exit(None)
    await client.stop()


asyncio.run(main(Path(sys.argv[1]).resolve()))
