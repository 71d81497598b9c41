"""A scripted OpenAI-compatible server on loopback.

    with ModelServer(["Hello"]) as server:
        ...  # OPENAI_BASE_URL=server.url, or server.environ for the key and the aliases too
        assert server.requests[0]["messages"]

`replies` is a list, given in order with the last repeating, or a function from the request's body to one reply.
Assigning to it starts again from its first item. A reply is a text, or a dict of:

    text     the answer, or with `status` the error's message
    echo     true to answer with the last message's text
    call     a tool's name, with its arguments in `with` (a string is sent as it is)
    calls    several of those at once: [{"call": "sum", "with": {...}}, ...]
    finish   the finish reason
    refusal  the model's refusal
    usage    the usage object, or None to leave it out
    status   an HTTP error, with any `headers`
    cut      true to end the body or the stream early; "connection" to break the connection midway
    delay    seconds to wait first
    body     a whole response of your own: JSON, or bytes with their `type`
"""

import base64
import json
import re
import socket
import struct
import threading
import zlib
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "key-of-the-test-server"
USAGE = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15}
DIMENSIONS = 64


class ModelServer(ThreadingHTTPServer):
    """Keeps each request's body in `requests`, its headers (in lower case) in `headers`, and its path in `paths`."""

    request_queue_size = 512

    def __init__(self, replies=("Hello",)):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.url = f"{self.origin}/v1"
        self.environ = {
            "OPENAI_BASE_URL": self.url,
            "OPENAI_API_KEY": KEY,
            "PROMPTC_MODEL_LARGE": "openai:gpt-4o",
            "PROMPTC_MODEL_SMALL": "openai:gpt-4o-mini",
        }
        self.requests, self.headers, self.paths = [], [], []
        self.connections = []
        self.closing = threading.Event()
        self._lock = threading.Lock()
        self.replies = replies

    @property
    def replies(self):
        return self._replies

    @replies.setter
    def replies(self, replies):
        self._replies = [replies] if isinstance(replies, str | dict) else replies
        self._first_turn = len(self.requests)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        for connection in self.connections:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
        self.server_close()

    def take(self, path, headers, request):
        with self._lock:
            turn = len(self.requests)
            self.requests.append(request)
            self.headers.append({name.lower(): value for name, value in headers.items()})
            self.paths.append(path)
        if callable(self._replies):
            reply = self._replies(request)
        else:
            reply = self._replies[max(0, min(turn - self._first_turn, len(self._replies) - 1))]
        return turn, {"text": reply} if isinstance(reply, str) else reply


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        self.server.connections.append(self.connection)
        with suppress(ConnectionError):
            super().handle()

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        turn, reply = self.server.take(self.path, self.headers, request)
        self.server.closing.wait(reply.get("delay", 0))
        kind, body = _response(self.path.partition("?")[0], turn, request, reply)
        if not isinstance(body, bytes):
            body = json.dumps(body).encode()
            body = body[: len(body) // 2] if reply.get("cut") else body
        broken = reply.get("cut") == "connection"
        headers = {"Content-Type": kind, "Content-Length": len(body) + broken, **reply.get("headers", {})}
        head = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        self.close_connection = self.close_connection or broken
        self.wfile.write(f"HTTP/1.1 {reply.get('status', 200)} Scripted\r\n{head}\r\n".encode() + body)

    def log_message(self, *_):
        pass


def event_stream(events):
    """A reply made of server-sent events."""
    lines = (f"data: {event if isinstance(event, str) else json.dumps(event)}\n\n" for event in events)
    return {"type": "text/event-stream", "body": "".join(lines).encode()}


def embed(text):
    """A unit vector of word counts, so that texts which share words are near each other."""
    counts = [0.0] * DIMENSIONS
    for word in re.findall(r"\w+", text.lower()) or [""]:
        counts[zlib.crc32(word.encode()) % DIMENSIONS] += 1
    length = sum(count * count for count in counts) ** 0.5
    return [count / length for count in counts]


def _response(path, turn, request, reply):
    if "body" not in reply:
        if "status" in reply:
            reply = {"body": {"error": {"message": reply.get("text", "scripted fault")}}}
        elif path.endswith("/embeddings"):
            reply = {"body": _embeddings(request)}
        else:
            reply = _chat(turn, request, reply)
    return reply.get("type", "application/json"), reply["body"]


def _embeddings(request):
    texts = [request["input"]] if isinstance(request["input"], str) else request["input"]
    vectors = [embed(text) for text in texts]
    if request.get("encoding_format") == "base64":
        vectors = [base64.b64encode(struct.pack(f"<{DIMENSIONS}f", *vector)).decode() for vector in vectors]
    data = [{"object": "embedding", "index": index, "embedding": vector} for index, vector in enumerate(vectors)]
    usage = {"prompt_tokens": 10, "total_tokens": 10}
    return {"object": "list", "model": request.get("model"), "data": data, "usage": usage}


def _chat(turn, request, reply):
    text = request["messages"][-1]["content"] if reply.get("echo") else reply.get("text")
    if isinstance(text, list):
        text = "".join(part.get("text", "") for part in text)
    calls = reply.get("calls", [reply] if "call" in reply else [])
    rest = {"tool_calls": [_tool_call(turn, index, call) for index, call in enumerate(calls)]} if calls else {}
    if "refusal" in reply:
        rest["refusal"] = reply["refusal"]
    finish = reply.get("finish", "tool_calls" if calls else "stop")
    usage = {"usage": reply.get("usage", USAGE)} if reply.get("usage", USAGE) else {}
    head = {"id": f"chat_{turn}", "created": 1, "model": request.get("model", "scripted")}
    if not request.get("stream"):
        choice = {"index": 0, "message": {"role": "assistant", "content": text, **rest}, "finish_reason": finish}
        return {"body": {**head, "object": "chat.completion", "choices": [choice], **usage}}

    def chunk(delta, reason=None):
        choice = {"index": 0, "delta": delta, "finish_reason": reason}
        return {**head, "object": "chat.completion.chunk", "choices": [choice]}

    words = [{"content": word} for word in re.findall(r"\s*\S+|\s+", text or "")]
    events = [chunk(delta) for delta in [{"role": "assistant", "content": ""}, *words, *([rest] if rest else [])]]
    if not reply.get("cut"):
        events += [chunk({}, finish), *([{**chunk({}), "choices": [], **usage}] if usage else []), "[DONE]"]
    return event_stream(events)


def _tool_call(turn, index, call):
    arguments = call.get("with", {})
    function = {"name": call["call"], "arguments": arguments if isinstance(arguments, str) else json.dumps(arguments)}
    return {"index": index, "id": f"call_{turn}_{index}", "type": "function", "function": function}
