import asyncio
import json
import os
import socket
import sys
import threading

import pytest
import uvicorn
from mcp.server import MCPServer

from promptc.errors import InputError, RunError
from promptc.spec.model import McpServer
from promptc.tools.mcp_client import mcp_tools
from promptc.tools.remote import tool_name
from tests.support.loopback import Answer, Loopback, redirect
from tests.support.npm_servers import server_script
from tests.support.tool_context import Context, write_files

KEY = "mcp-key-for-tests"


def npm_server(name, *arguments, **fields):
    return McpServer(name, "node", (server_script(name), *arguments), **fields)


async def tools_of(context, server):
    return {tool.schema.name: tool for tool in await mcp_tools(server, context)}


def test_the_reference_server_answers_and_sees_only_the_environment_it_was_given(tmp_path, monkeypatch, capfd):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    server = npm_server("everything", "stdio", env={"GIVEN": "${env:SOURCE}"})

    async def use(context):
        tools = await tools_of(context, server)
        assert tools["echo"].schema.parameters["required"] == ["message"]
        sums = await asyncio.gather(*(tools["get-sum"].call({"a": a, "b": 100}) for a in range(5)))
        assert all(str(100 + a) in text for a, text in enumerate(sums))
        assert "[image/png, not shown]" in await tools["get-tiny-image"].call({})
        assert "[resource " in await tools["get-resource-links"].call({"count": 1})
        with pytest.raises(RunError, match="message"):
            await tools["echo"].call({})
        return json.loads(await tools["get-env"].call({}))

    environment = Context(tmp_path, {"SOURCE": "value", "OPENAI_API_KEY": KEY}).run(use)
    assert environment["GIVEN"] == "value"
    assert KEY not in environment.values()
    assert capfd.readouterr() == ("", "")


def test_the_filesystem_server_runs_in_the_workspace(tmp_path):
    write_files(tmp_path, {"open/notes.md": "héllo", "closed.md": "no"})

    async def use(context):
        read = (await tools_of(context, npm_server("filesystem", "open")))["read_text_file"].call
        with pytest.raises(RunError, match="Access denied"):
            await read({"path": str(tmp_path / "closed.md")})
        return await read({"path": str(tmp_path / "open/notes.md")})

    assert Context(tmp_path).run(use) == "héllo"


STUBBORN = """
import json, os, sys, time
print("a stray line", flush=True)
for line in sys.stdin:
    asked = json.loads(line)
    method, params = asked["method"], asked.get("params") or {}
    answer = {"error": {"code": -32601, "message": "unknown method"}}
    if method == "initialize":
        info = {"name": "s", "version": "1"}
        answer = {"result": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": info}}
    elif method == "tools/list":
        page = {"tools": [{"name": params.get("cursor", "process.id"), "inputSchema": {"type": "object"}}]}
        answer = {"result": page if "cursor" in params else {**page, "nextCursor": "crash"}}
    elif method == "tools/call":
        if params["name"] != "process.id":
            sys.exit(1)
        answer = {"result": {"content": [], "structuredContent": {"pid": os.getpid()}}}
    if "id" in asked:
        print(json.dumps({"jsonrpc": "2.0", "id": asked["id"], **answer}), flush=True)
time.sleep(60)
"""
STUBBORN_SERVER = McpServer("stubborn", sys.executable, ("-c", STUBBORN))


@pytest.mark.skipif(os.name == "nt", reason="signal 0 is POSIX")
def test_a_server_is_started_once_and_stopped_even_when_the_run_fails_and_it_will_not_exit(tmp_path):
    pids = set()

    async def use(context):
        for _ in range(2):
            pids.add(json.loads(await (await tools_of(context, STUBBORN_SERVER))["process_id"].call({}))["pid"])
        raise RunError("the run failed")

    with pytest.raises(RunError, match="the run failed"):
        Context(tmp_path).run(use)
    [pid] = pids
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)


def test_a_server_that_dies_during_a_call_gives_an_error(tmp_path):
    async def use(context):
        await (await tools_of(context, STUBBORN_SERVER))["crash"].call({})

    with pytest.raises(RunError, match="the MCP server 'stubborn' failed"):
        Context(tmp_path).run(use)


def test_a_server_that_does_not_start_is_quoted_without_keys(tmp_path):
    script = "import os, sys; sys.exit('bad key ' + os.environ['KEY'])"
    server = McpServer("broken", sys.executable, ("-c", script), {"KEY": "${env:MY_KEY}"})
    with pytest.raises(RunError, match=r"(?s)'broken' did not start.*bad key \[redacted\]"):
        Context(tmp_path, {"MY_KEY": KEY}).run(tools_of, server)
    with pytest.raises(RunError, match=r"did not start.*no-such-program"):
        Context(tmp_path).run(tools_of, McpServer("missing", "no-such-program"))


@pytest.fixture
def http_server():
    server = MCPServer("adder", log_level="CRITICAL")

    @server.tool()
    def add(a: int, b: int) -> int:
        return a + b

    app = server.streamable_http_app()

    async def guarded(scope, receive, send):
        assert scope["type"] != "http" or (b"authorization", f"Bearer {KEY}".encode()) in scope["headers"]
        await app(scope, receive, send)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        runner = uvicorn.Server(uvicorn.Config(guarded, log_config=None))
        thread = threading.Thread(target=runner.run, args=([listener],), daemon=True)
        thread.start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        runner.should_exit = True
        thread.join()


def test_a_server_over_http_gets_its_headers(tmp_path, http_server):
    server = McpServer("adder", url="${env:MCP_URL}/mcp", headers={"Authorization": "Bearer ${env:MY_KEY}"})

    async def use(context):
        return await (await tools_of(context, server))["add"].call({"a": 2, "b": 3})

    assert Context(tmp_path, {"MCP_URL": http_server, "MY_KEY": KEY}).run(use) == "5"


@pytest.mark.parametrize(
    ("url", "header"),
    [("URL", "${env:MY_KEY}"), ("URL/?key=${env:MY_KEY}", ""), ("${env:UNSET:URL}", "${env:MY_KEY}")],
)
def test_the_users_key_does_not_go_to_a_host_that_a_spec_names(tmp_path, url, header):
    with Loopback() as host, pytest.raises(InputError, match="not approved to receive MY_KEY"):
        server = McpServer("remote", url=url.replace("URL", host.url), headers={"X-Key": header})
        Context(tmp_path, {"MY_KEY": KEY}).run(tools_of, server)
    assert not host.requests


def test_a_refusal_or_a_redirect_to_another_host_is_an_error(tmp_path):
    with Loopback() as other:
        for answer in (Answer("no", 401), redirect(other.url, 307)):
            with Loopback(lambda asked, answer=answer: answer) as host, pytest.raises(RunError, match="did not start"):
                Context(tmp_path).run(tools_of, McpServer("remote", url=host.url, headers={"X-Key": KEY}))
    assert not other.requests


def test_long_names_stay_apart():
    one, other = tool_name("x" * 70 + "a"), tool_name("x" * 70 + "b")
    assert one != other
    assert len(one) == 64
