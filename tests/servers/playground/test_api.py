import json
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from promptc.servers.playground.server import listen
from promptc.servers.playground.wire import MAX_BODY_BYTES
from tests.support.held_model import held_model

ECHO = "system: []\nparameters: {word: {type: string}, times: 1}\nprompt: '{{ word * times }}'"
FIX = "prompt: \"{{ def('FILE', files) }}\""


def streamed(api, **body):
    return [json.loads(line) for line in api.post("run", json=body).iter_lines()]


def test_each_spec_is_a_json_endpoint(folder, model, api):
    folder.write({"echo.genai.yaml": ECHO})
    model.replies = {"echo": True}
    assert api.get("specs/echo").json()["parameters"]["required"] == ["word"]
    result = api.post("specs/echo", json={"vars": {"word": "ha", "times": 2}}).json()
    assert (result["text"], result["finishReason"], result["usage"]["calls"]) == ("haha", "stop", 1)


def test_each_kind_of_failure_has_its_status_and_cause(folder, model, api):
    folder.write({"echo.genai.yaml": ECHO, "fix.genai.yaml": FIX, "data.genai.yaml": "schema: {a: 1}\nprompt: Hi"})
    folder.write({".env": "A=1", "../out.txt": "hush"})
    model.replies = lambda request: {"status": 400, "text": "no such thing"} if "zz" in str(request) else "prose"
    for name, body, status, cause in [
        ("ecoh", "", 404, "did you mean 'echo'"),
        ("echo", "", 400, "no value for 'word'"),
        ("echo", "{", 400, "not JSON"),
        ("echo", "[" * 100_000, 400, "not JSON"),
        ("echo", "[]", 400, "JSON object"),
        ("echo", '{"var": {}}', 400, "did you mean 'vars'"),
        ("echo", '{"vars": []}', 400, "'vars' must be an object"),
        ("echo", " " * (MAX_BODY_BYTES + 1), 413, "16 MB"),
        ("fix", '{"files": [{}]}', 400, "'files'"),
        ("fix", '{"files": [".env"]}', 400, "protected"),
        ("fix", '{"files": "../out.txt"}', 400, "outside the workspace"),
        ("echo", '{"vars": {"word": "zz"}}', 502, "no such thing"),
        ("data", "", 422, "misses the schema"),
    ]:
        response = api.post(f"specs/{name}", content=body)
        assert response.status_code == status and cause in response.json()["error"], response.text


def test_the_token_the_host_and_the_origin_are_checked(folder, api, url):
    folder.write({"a.genai.yaml": "text: ran"})
    assert api.post("specs/a", headers={"Origin": f"http://127.0.0.1:{url.port}"}).json()["text"] == "ran"
    assert api.get(url, headers={"Authorization": "", "Host": f"localhost:{url.port}"}).status_code == 200
    for headers, status in [
        ({"Authorization": ""}, 401),
        ({"Authorization": "Bearer wrong"}, 401),
        ({"Host": f"other.test:{url.port}"}, 403),
        ({"Origin": "http://other.test"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
    ]:
        assert api.post("specs/a", headers=headers).status_code == status
        assert api.get(url.join("/"), headers=headers).status_code == status


def test_specs_are_read_as_they_are_now(folder, api):
    def previewed(**more):
        return api.post("preview", json={"spec": "a", **more}).json()["tasks"][0]["text"]

    folder.write({"a.genai.yaml": "text: one"})
    assert previewed() == "one"
    folder.write({"a.genai.yaml": "text: two", "b.genai.yaml": "text: new"})
    assert streamed(api, spec="a")[-1]["result"]["text"] == "two"
    assert previewed() == previewed(typing=True) == "two"
    assert [spec["id"] for spec in api.get("specs").json()["specs"] if not spec["builtIn"]] == ["a", "b"]


def test_the_preview_is_what_a_run_sends_and_its_shares_add_up(folder, model, api):
    folder.write({"a.txt": "some words\n" * 50})
    body = {"turn": {"text": "/run assistant see @a.txt", "editor": "open text"}}
    (task,) = api.post("preview", json=body).json()["tasks"]
    streamed(api, **body)
    shares = {share["name"]: share["tokens"] for share in task["shares"]}
    assert task["messages"] == model.requests[0]["messages"]
    assert list(shares) == ["system", "user", "FILE", "EDITOR", "QUESTION", "tools"]
    assert sum(shares.values()) == task["tokens"] and shares["FILE"] > 150 and min(shares.values()) > 0


def test_a_turn_without_a_spec_gives_the_choices(api):
    assert api.post("run", json={"turn": {"text": "hi"}}).json()["choices"][0]["id"] == "assistant"


def test_edits_are_applied_once_and_only_to_files_that_are_unchanged(folder, model, api):
    folder.write({"fix.genai.yaml": FIX, "a.txt": "old\n"})
    model.replies = "FILE a.txt:\n```\nnew\n```"
    assert "+new" in api.post("specs/fix", json={"files": ["a.txt"]}).json()["edits"][0]["diff"]
    first, second = (streamed(api, spec="fix", files="a.txt")[-1]["result"]["key"] for _ in range(2))
    assert folder.read("a.txt") == "old\n"
    assert api.post("apply", json={"key": first}).json()["edits"][0]["applied"] and folder.read("a.txt") == "new\n"
    folder.write({"a.txt": "mine\n"})
    assert [api.post("apply", json={"key": key}).status_code for key in (first, second)] == [404, 422]
    assert folder.read("a.txt") == "mine\n"


def test_a_run_stops_when_its_client_leaves(folder, api, monkeypatch):
    folder.write({"a.genai.yaml": "prompt: Hi"})
    with held_model(monkeypatch, "start", "end") as release:
        with api.stream("POST", "run", json={"spec": "a"}) as response:
            assert '{"text": "start"}' in response.iter_lines()
        assert release.dropped.wait(30)


def test_a_run_that_holds_its_thread_does_not_hold_the_server(folder, api):
    code = "import os, time\nasync def wait():\n    while not os.path.exists('go'): time.sleep(0.01)\n    return 'done'"
    folder.write({"slow.genai.yaml": "steps: [{id: a, python: 'slow.py:wait'}]", "slow.py": code})
    with api.stream("POST", "run", json={"spec": "slow"}) as response:
        lines = response.iter_lines()
        assert "event" in json.loads(next(lines))
        assert api.post("preview", json={"spec": "slow"}).status_code == 200
        folder.write({"go": ""})
        assert json.loads(list(lines)[-1])["result"]["text"] == "done"


def test_fifty_runs_at_once_each_get_their_own_answer(folder, model, api):
    folder.write({"echo.genai.yaml": ECHO})
    # No call is answered before all fifty have reached the model.
    everyone = threading.Barrier(50, timeout=60)
    model.replies = lambda _: {"echo": everyone.wait() >= 0}

    def run(number):
        lines = streamed(api, spec="echo", vars={"word": f"run{number} ", "times": 20})
        traced = [line["event"]["detail"]["answer"] for line in lines if line.get("event", {}).get("ended")]
        return ["".join(line.get("text", "") for line in lines), lines[-1]["result"]["text"], *traced]

    with ThreadPoolExecutor(50) as pool:
        for number, texts in enumerate(pool.map(run, range(50))):
            assert [text.split() for text in texts] == [[f"run{number}"] * 20] * 3


def test_a_port_that_is_taken_is_named(cli):
    with listen(0) as taken:
        assert taken.getsockname()[0] == "127.0.0.1"
        assert "cannot listen on port" in cli("serve --port", taken.getsockname()[1], code=2).err


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_the_command_prints_a_working_url_and_ends_quietly_on_ctrl_c(folder):
    start = "import signal; signal.signal(2, signal.default_int_handler); from promptc.__main__ import main; main()"
    command = [sys.executable, "-c", start, "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert "playground" in httpx.get(server.stdout.readline().strip(), timeout=60, trust_env=False).text
        finally:
            server.send_signal(signal.SIGINT)
        out, err = server.communicate(timeout=60)
    assert out == "" and "Traceback" not in err
