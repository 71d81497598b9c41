import pytest

from tests.support.github_server import GitHubServer
from tests.support.sample_files import git


class Repository:
    def __init__(self, folder):
        self.root, self.write, self.read = folder.root, folder.write, folder.read

    def git(self, *arguments):
        return git(self.root, *arguments)

    def stage(self, files):
        self.write(files)
        self.git("add", "-A")

    def commit(self, files, message="Change", branch=None):
        if branch:
            self.git("checkout", "-qb", branch)
        self.stage(files)
        self.git("commit", "-qm", message)


@pytest.fixture
def repo(folder, monkeypatch, tmp_path):
    """A git repository on `main`, with no commit yet."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("PROMPTC_MODEL_VISION", "openai:gpt-4o")
    git(folder.root, "init", "-qb", "main")
    return Repository(folder)


@pytest.fixture
def github(repo, monkeypatch):
    with GitHubServer() as server:
        for name, value in server.environ.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def sent(model):
    """Gives the text of the last message of each request so far."""

    def text(content):
        return content if isinstance(content, str) else "".join(part.get("text", "<image>") for part in content)

    return lambda: [text(request["messages"][-1]["content"]) for request in model.requests]


@pytest.fixture
def small_window(repo, model):
    """Makes chunks 400 tokens long, so that a small input takes the path of a huge one."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("promptc.compiler.functions._LARGEST_CHUNK", 400)
        yield
