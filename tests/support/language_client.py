"""pygls's language client, connected to `promptc lsp` over stdio, behind blocking calls."""

import asyncio
import sys

from lsprotocol import types
from pygls.lsp.client import LanguageClient

from promptc.servers.lsp.state import plain_json_converter


class Editor:
    def __init__(self, root):
        self.root, self.runner = root, asyncio.Runner()
        self.client = client = LanguageClient("test", "1", converter_factory=plain_json_converter)
        self.diagnostics, self.progress, self.edits, self.questions, self.answers = {}, [], [], [], {}
        self.version = 0
        self.opened = set()
        client.feature("textDocument/publishDiagnostics")(lambda p: self.diagnostics.update({p.uri: p}))
        client.feature("promptc/progress")(lambda p: self.progress.append(p))
        client.feature("promptc/ask")(lambda p: self.questions.append(p) or self.answers.get(p["kind"]))
        client.feature("workspace/applyEdit")(lambda p: self.edits.append(p) or types.ApplyWorkspaceEditResult(True))

    def __enter__(self):
        self.runner.run(self.client.start_io(sys.executable, "-P", "-m", "promptc", "lsp"))
        self.ask("initialize", types.InitializeParams(types.ClientCapabilities(), root_uri=self.root.as_uri()))
        return self

    def __exit__(self, *_):
        with self.runner:
            self.ask("shutdown", None)
            self.client.exit(None)
            self.runner.run(self.client.stop())

    def ask(self, method, params):
        async def ask():
            return await asyncio.wait_for(self.client.protocol.send_request_async(method, params), 90)

        return self.runner.run(ask())

    def until(self, condition):
        async def wait():
            async with asyncio.timeout(90):
                while not condition():
                    await asyncio.sleep(0.001)

        self.runner.run(wait())

    def type(self, text, name="s.genai.yaml"):
        """Makes this the file's unsaved text, and returns its diagnostics."""
        uri = (self.root / name).as_uri()
        self.version += 1
        if uri in self.opened:
            change = types.TextDocumentContentChangeWholeDocument(text)
            document = types.VersionedTextDocumentIdentifier(self.version, uri)
            self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))
        else:
            self.opened.add(uri)
            item = types.TextDocumentItem(uri, "promptc", self.version, text)
            self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        self.until(lambda: uri in self.diagnostics and self.diagnostics[uri].version == self.version)
        return self.diagnostics[uri].diagnostics

    def at(self, method, marked):
        """Asks at the `¦` in a text."""
        self.type(marked.replace("¦", ""))
        lines = marked.partition("¦")[0].split("\n")
        position = types.Position(len(lines) - 1, len(lines[-1].encode("utf-16-le")) // 2)
        document = types.TextDocumentIdentifier((self.root / "s.genai.yaml").as_uri())
        params = types.METHOD_TO_TYPES[f"textDocument/{method}"][2](text_document=document, position=position)
        return self.ask(f"textDocument/{method}", params)
