import asyncio
import json

import pytest

from promptc.models.call import close, complete
from promptc.request import Request
from promptc.settings import Settings
from tests.support.llama_server import llama_server


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    async def call(prompt, on_text, schema):
        request = Request("openai:smollm2", [{"role": "user", "content": prompt}], {"temperature": 0}, schema=schema)
        try:
            return await complete(request, settings, on_text=on_text)
        finally:
            await close()

    with llama_server() as url:
        settings = Settings.load(tmp_path_factory.mktemp("workspace"), {"OPENAI_BASE_URL": url})
        yield lambda prompt, on_text=None, schema=None: asyncio.run(call(prompt, on_text, schema))


def test_real_server_answers(ask):
    reply = ask("What is the capital of France?")
    assert "Paris" in reply.text
    assert reply.usage.input_tokens > 0


def test_real_server_streams(ask):
    pieces = []
    reply = ask("What is the capital of France?", pieces.append)
    assert len(pieces) > 1
    assert "Paris" in "".join(pieces) == reply.text
    assert reply.usage.output_tokens > 0


def test_real_server_holds_to_a_schema(ask):
    fields = {"name": {"type": "string"}, "age": {"type": "integer"}}
    schema = {"type": "object", "properties": fields, "required": list(fields)}
    assert json.loads(ask("Extract as JSON: Ada is 36.", schema=schema).text) == {"name": "Ada", "age": 36}
