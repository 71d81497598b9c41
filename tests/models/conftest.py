import asyncio
import os
import socket
from contextlib import ExitStack

import pytest

from promptc.models.call import complete
from promptc.request import Request
from promptc.settings import Settings
from tests.support.model_server import ModelServer


@pytest.fixture(autouse=True)
def start_server(monkeypatch):
    """Starts scripted servers. An attempt to connect to anything else is stopped, and fails the test."""
    ports, strays = set(), []
    connect, look_up = socket.socket.connect, socket.getaddrinfo

    def check(host, port):
        if host != "127.0.0.1" or port not in ports:
            strays.append((host, port))
            raise ConnectionRefusedError

    def start():
        server = stack.enter_context(ModelServer())
        ports.add(server.server_port)
        return server

    monkeypatch.setattr(socket.socket, "connect", lambda self, to: check(*to[:2]) or connect(self, to))
    monkeypatch.setattr(socket, "getaddrinfo", lambda *to, **how: check(*to[:2]) or look_up(*to, **how))
    with ExitStack() as stack:
        yield start
    assert not strays


@pytest.fixture
def server(start_server):
    return start_server()


@pytest.fixture
def ask(server, tmp_path, monkeypatch):
    """Makes one call from a workspace in `tmp_path`. The variables are the process's too, as litellm reads those."""
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setattr("promptc.models.call._FIRST_WAIT_SECONDS", 0.001)
    for name in list(os.environ):
        if name.upper().endswith(("_KEY", "_TOKEN", "_API_BASE", "_BASE_URL", "_ENDPOINT", "_PROXY")):
            monkeypatch.delenv(name)

    def ask(model="openai:gpt-4o", messages="Hi", *, env=None, on_text=None, on_note=None, on_throttle=None, **fields):
        messages = [{"role": "user", "content": messages}] if isinstance(messages, str) else messages
        with monkeypatch.context() as patch:
            for name, value in (server.environ if env is None else env).items():
                patch.setenv(name, value)
            listeners = {"on_text": on_text, "on_note": on_note, "on_throttle": on_throttle}
            return asyncio.run(complete(Request(model, messages, **fields), Settings.load(tmp_path), **listeners))

    return ask
