import pytest

from tests.support.github_server import GitHubServer


@pytest.fixture
def github():
    with GitHubServer() as server:
        yield server
