"""Fixtures for every test: a workspace to fill, a scripted model, and the command line."""

import os
import signal

import pytest

from tests.support.command_line import CommandLine, Folder
from tests.support.model_server import ModelServer

_SETTINGS = ("PROMPTC_", "OPENAI_", "AZURE_", "ANTHROPIC_", "GEMINI_", "GOOGLE_API", "GITHUB_", "GH_TOKEN")


def pytest_configure():
    """A background job or `nohup` ignores these, and the commands that tests interrupt would inherit that."""
    for name, usual in (
        ("SIGINT", signal.default_int_handler),
        ("SIGHUP", signal.SIG_DFL),
        ("SIGQUIT", signal.SIG_DFL),
    ):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) is signal.SIG_IGN:
            signal.signal(getattr(signal, name), usual)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty workspace as the current folder, with none of the user's keys or configuration."""
    for name in list(os.environ):
        if name.startswith(_SETTINGS) or name.endswith("_API_KEY"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("PROMPTC_WARM", "0")
    monkeypatch.setenv("PROMPTC_MODEL_LARGE", "openai:gpt-4o")
    monkeypatch.setenv("PROMPTC_MODEL_SMALL", "openai:gpt-4o-mini")
    # Nothing listens there, so a test that forgets its model reaches no real one.
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:1/v1")
    root = tmp_path / "workspace"
    root.mkdir()
    monkeypatch.chdir(root)
    return Folder(root)


@pytest.fixture
def model(folder, monkeypatch):
    """A scripted model that serves the aliases. Assign to `model.replies`."""
    with ModelServer() as server:
        for name, value in server.environ.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def cli(folder):
    return CommandLine()
