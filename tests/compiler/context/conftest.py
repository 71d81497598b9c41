import pytest

from promptc.compiler.context.budget import lay_out
from promptc.compiler.messages import assemble
from promptc.compiler.pieces import Role
from promptc.workspace import File


@pytest.fixture(scope="session")
def lay():
    def lay(*pieces, ceiling=None, tools=(), schema=None, encoding="o200k_base"):
        options = {"tools": tools, "schema": schema, "ceiling": ceiling, "encoding": encoding}
        return lay_out([Role("user"), *pieces], assemble, ceiling_name="flexTokens", **options)

    return lay


@pytest.fixture(scope="session")
def show(lay):
    return lambda *pieces, **options: lay(*pieces, **options).messages[0]["content"]


@pytest.fixture
def on_disk(tmp_path):
    def on_disk(name, content):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return File(name, tmp_path / name)

    return on_disk
