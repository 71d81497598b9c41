"""A model that streams the start of its answer, and the rest only when the test lets it."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextmanager
def held_model(monkeypatch, start, rest):
    """Serves `openai:` models. Gives the event that lets the rest go, whose `dropped` is set when the client leaves."""
    release = threading.Event()
    release.dropped = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Type: text/event-stream\r\n\r\n")
            self.chunk({"role": "assistant", "content": start})
            self.connection.settimeout(0.02)
            while not release.is_set():
                with suppress(TimeoutError):
                    if not self.connection.recv(1):
                        return release.dropped.set()
            self.chunk({"content": rest})
            self.chunk({}, "stop")
            return self.wfile.write(b"data: [DONE]\n\n")

        def chunk(self, delta, reason=None):
            choices = [{"index": 0, "delta": delta, "finish_reason": reason}]
            event = {"id": "1", "object": "chat.completion.chunk", "created": 1, "model": "m", "choices": choices}
            self.wfile.write(f"data: {json.dumps(event)}\n\n".encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{server.server_port}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", "key-of-the-held-server")
        try:
            yield release
        finally:
            release.set()
            server.shutdown()
