"""`promptc mcp` as a process, with the official client."""

import asyncio
import json
import os
import subprocess
import sys

import pytest
from mcp import Client, MCPError, StdioServerParameters, types
from PIL import Image

POEM = """\
title: Poem
description: Writes a poem.
system: Be brief.
parameters:
  topic: {type: string, description: What it is about.}
  lines: 4
prompt: "{{ lines + 1 }} lines on {{ topic }}"
"""
TOKEN = "ghp_" + "aB3x" * 9


@pytest.fixture
def connected(folder):
    """Runs a function with a client, from another folder, as desktop clients do."""

    def run(use, **options):
        arguments = ["-m", "promptc", "mcp", str(folder.root)]
        server = StdioServerParameters(command=sys.executable, args=arguments, env=os.environ, cwd=folder.root.parent)

        async def session():
            async with Client(server, **options) as client:
                await use(client)

        asyncio.run(asyncio.wait_for(session(), 90))

    return run


def said(prompt):
    return [(message.role, message.content.text) for message in prompt.messages]


def test_each_spec_is_a_prompt_whose_arguments_arrive_as_strings(folder, connected):
    folder.write(
        {
            "poem.genai.yaml": POEM,
            "my review.genai.yaml": "system: []\nprompt: '{% for f in files %}{{ f.content }}{% endfor %}'",
            "look.genai.yaml": "system: []\nprompt: \"{{ image('dot.png') }}\"",
            "data.genai.yaml": "system: []\nschema: {city: Oslo}\nprompt: Where?",
            "chain.genai.yaml": "steps: [{id: a, prompt: '{{ x }}'}]\nprompt: '{{ a.text }}'",
            "system.mine.genai.yaml": "text: Be kind.",
            "broken.genai.yaml": "promt: Hi",
            "a.txt": "A",
            "b c.txt": "B",
        }
    )
    Image.new("RGB", (4, 4)).save(folder.root / "dot.png")

    async def use(client):
        prompts = {prompt.name: prompt for prompt in (await client.list_prompts()).prompts}
        assert prompts.keys() == {"poem", "my_review", "look", "data", "chain"}
        assert [(one.name, one.required) for one in prompts["poem"].arguments] == [("topic", True), ("lines", False)]
        poem = await client.get_prompt("poem", {"topic": "rain", "lines": "7"})
        assert said(poem) == [("user", "Be brief."), ("user", "8 lines on rain")]
        assert said(await client.get_prompt("poem", {"topic": "rain", "lines": ""}))[1][1] == "5 lines on rain"
        for files, text in [('a.txt "b c.txt"', "AB"), ('["b c.txt"]', "B"), ("b c.txt", "B"), ("a.txt, b*.txt", "AB")]:
            assert said(await client.get_prompt("my_review", {"files": files})) == [("user", text)]
        assert (await client.get_prompt("look")).messages[0].content.mime_type == "image/png"
        assert "city" in said(await client.get_prompt("data"))[-1][1]
        assert "Call the tool chain" in said(await client.get_prompt("chain", {"x": "1"}))[0][1]
        with pytest.raises(MCPError, match="'lines' must be a number"):
            await client.get_prompt("poem", {"topic": "rain", "lines": "many"})

    connected(use)


def test_each_spec_is_a_tool_that_returns_edits_and_does_not_apply_them(folder, model, connected):
    fix = "system: system.diff\nprompt: \"{{ def('FILE', files) }}\""
    before = f"key = '{TOKEN}'\nold\n"
    folder.write({"poem.genai.yaml": POEM, "fix.genai.yaml": fix, "a.py": before, ".env": "A=1", "../out.txt": "hush"})

    async def use(client):
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert (tools["poem"].description, tools["poem"].input_schema["required"]) == ("Writes a poem.", ["topic"])
        assert list(tools["fix"].input_schema["properties"]) == ["files"]
        model.replies = {"echo": True}
        progress = []

        async def on_progress(_done, _total, message):
            progress.append(message)

        poem = await client.call_tool("poem", {"topic": "rain", "lines": 2}, progress_callback=on_progress)
        assert (poem.content[0].text, poem.is_error, progress) == ("3 lines on rain", False, ["model openai:gpt-4o"])

        model.replies = "FILE a.py:\n```\n<<<<<<< SEARCH\nold\n=======\nnew\n>>>>>>> REPLACE\n```"
        fixed = await client.call_tool("fix", {"files": ["a.py"]})
        (edit,) = fixed.structured_content["edits"]
        assert not edit["applied"] and "-old\n+new\n" in edit["diff"] and edit["diff"] in fixed.content[1].text
        assert TOKEN not in fixed.model_dump_json() and folder.read("a.py") == before

        model.replies = {"status": 400, "text": "no such thing"}
        for name, arguments, cause in [
            ("poem", {"topic": "rain"}, "no such thing"),
            ("poem", {}, "no value for 'topic'"),
            ("peom", {}, "did you mean 'poem'"),
            ("fix", {"files": [".env"]}, "protected"),
            ("fix", {"files": ["../out.txt"]}, "outside the workspace"),
        ]:
            failed = await client.call_tool(name, arguments)
            assert failed.is_error and cause in failed.content[0].text

    connected(use)


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_a_client_is_told_of_a_new_spec_and_sees_an_edit(folder, connected, mode):
    folder.write({"a.genai.yaml": "text: one"})
    told = asyncio.Event()

    async def on_message(message):
        if isinstance(message, types.ToolListChangedNotification):
            told.set()

    async def use(client):
        assert [tool.name for tool in (await client.list_tools()).tools] == ["a"]
        changes = {"a.genai.yaml": "text: two", "b.genai.yaml": "text: new"}
        if mode == "legacy":
            folder.write(changes)
            await told.wait()
        else:
            async with client.listen(tools_list_changed=True) as events:
                folder.write(changes)
                await anext(events)
        assert [tool.name for tool in (await client.list_tools()).tools] == ["a", "b"]
        assert (await client.call_tool("a")).content[0].text == "two"

    connected(use, mode=mode, message_handler=on_message)


def test_a_specs_own_python_cannot_print_into_the_protocol(folder):
    code = """\
import os, subprocess, sys
def shout():
    print("noise")
    sys.__stdout__.write("noise\\n")
    os.write(1, b"noise\\n")
    subprocess.run([sys.executable, "-c", "print('noise')"])
    return "done" + sys.stdin.read()
"""
    folder.write({"loud.genai.yaml": "python: loud.py:shout", "loud.py": code})
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-m", "promptc", "mcp"], text=True, **pipes) as server:

        def send(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
            return json.loads(server.stdout.readline()) if "id" in message else None

        send(id=1, method="initialize", params=hello)
        send(method="notifications/initialized")
        assert send(id=2, method="tools/call", params={"name": "loud"})["result"]["content"][0]["text"] == "done"
        out, err = server.communicate(timeout=60)
    assert (out, err.count("noise"), server.returncode) == ("", 4, 0)


def test_text_that_utf8_cannot_hold_does_not_end_the_server(folder, connected):
    folder.write({"odd.genai.yaml": "python: odd.py:f", "odd.py": "def f():\n    return 'a' + chr(0xD800)\n"})

    async def use(client):
        assert (await client.call_tool("odd", {})).content[0].text == "a?"

    connected(use)


def test_an_mcp_tool_replays_without_its_server(folder, model, cli):
    server = {"command": sys.executable, "args": ["-m", "promptc", "mcp"]}
    folder.write({"where.genai.yaml": "text: Oslo"})
    folder.write({"t.genai.yaml": f"tools: {json.dumps({'mcp': server})}\ntests: {{keywords: Oslo}}\nprompt: Where?"})
    model.replies = [{"call": "where"}, {"echo": True}]
    cli("test t --record")
    (folder.root / "where.genai.yaml").unlink()
    cli("test t --replay")
    assert len(model.requests) == 2
