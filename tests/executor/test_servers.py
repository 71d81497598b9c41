"""A real MCP server, from a spec through the loop. However the run ends, the server is stopped."""

import json
import os
import signal
import subprocess
import sys
import time

import pytest

from tests.support.npm_servers import server_script

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="finds and signals processes as POSIX does")

READ = {"call": "read_text_file", "with": {"path": "notes.md"}}


@pytest.fixture
def starts(folder):
    """Writes the spec `s`, and gives the ids of the server's processes so far. The server ignores its input's end."""
    hook = "require('fs').appendFileSync('pids', process.pid + ' '); setInterval(() => {}, 1000)"
    arguments = ["-r", "./hook.cjs", server_script("filesystem"), str(folder.root)]
    spec = {"each": [1], "tools": {"mcp": {"command": "node", "args": arguments}}, "prompt": "Read it"}
    folder.write({"s.genai.yaml": json.dumps(spec), "notes.md": "tide tables", "hook.cjs": hook, "pids": ""})
    return lambda: [int(pid) for pid in folder.read("pids").split()]


def assert_stopped(pids):
    [pid] = pids
    with pytest.raises(ProcessLookupError):
        os.kill(pid, signal.SIGKILL)


def test_a_servers_result_and_error_reach_the_model_and_compile_starts_nothing(starts, model, cli):
    cli("compile s")
    assert starts() == []
    model.replies = [{"call": "read_text_file", "with": {"path": "gone.md"}}, READ, {"echo": True}]
    assert cli("run s").out == "tide tables\n"
    assert model.requests[1]["messages"][-1]["content"].startswith("Error: ENOENT")
    assert_stopped(starts())


def test_the_server_is_stopped_when_the_run_fails(starts, model, cli):
    model.replies = [READ]
    cli("run s --max-tool-calls 1", code=3)
    assert_stopped(starts())


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_the_server_is_stopped_when_promptc_is(starts, model, name):
    model.replies = [{"text": "late", "delay": 60}]
    with subprocess.Popen([sys.executable, "-m", "promptc", "run", "s"], stderr=subprocess.PIPE, text=True) as process:
        while not model.requests and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(getattr(signal, name))
        assert "Traceback" not in process.communicate(timeout=30)[1]
    assert_stopped(starts())
    assert process.returncode == 128 + getattr(signal, name)
