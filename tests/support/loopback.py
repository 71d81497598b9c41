"""A small HTTP server on the loopback address, which answers from a function and remembers what it was asked."""

import json
import threading
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass(frozen=True)
class Asked:
    method: str
    target: str
    headers: Message
    body: bytes

    @property
    def path(self):
        return urlsplit(self.target).path

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.target).query))

    @property
    def json(self):
        return json.loads(self.body)


@dataclass(frozen=True)
class Answer:
    body: object = b""
    """Bytes, text, or data to send as JSON."""
    status: int = 200
    headers: dict = field(default_factory=dict)


def redirect(location, status=302):
    return Answer(status=status, headers={"Location": location})


class _Handler(BaseHTTPRequestHandler):
    def _serve(self):
        asked = Asked(self.command, self.path, self.headers, self.rfile.read(int(self.headers["Content-Length"] or 0)))
        owner = self.server.owner
        owner.requests.append(asked)
        answer = owner.queued.pop(0) if owner.queued else owner.answer(asked)
        body, kind = answer.body, "text/plain; charset=utf-8"
        if not isinstance(body, bytes | str):
            body, kind = json.dumps(body), "application/json"
        body = body.encode() if isinstance(body, str) else body
        self.send_response(answer.status)
        for name, value in {"Content-Type": kind, "Content-Length": len(body), **answer.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = _serve

    def log_message(self, *args):
        pass


class Loopback:
    """Use it in a `with`. Answers in `queued` are given first, which is how a test stages a fault."""

    def __init__(self, answer=lambda asked: Answer(status=404), tls=None):
        self.answer = answer
        self.requests = []
        self.queued = []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.owner = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_port
        self.host = f"127.0.0.1:{self.port}"
        self.url = f"http://{self.host}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self._server.shutdown()
        self._server.server_close()
