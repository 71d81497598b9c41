import json
import os
import subprocess
import sys

import pytest

from promptc.models import catalog
from promptc.tools import azure_safety
from tests.support.model_server import KEY

TEST = "tests: {keywords: done}\n"


@pytest.fixture
def elsewhere(monkeypatch, tmp_path):
    """Turns this into a machine with no key, another model and an empty cache."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))

    def move():
        for name in [name for name in os.environ if name.startswith(("OPENAI_", "PROMPTC_MODEL", "AZURE_"))]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("PROMPTC_MODEL_LARGE", "local:default")
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cold"))

    return move


def test_a_replay_does_not_depend_on_aliases_or_the_catalog(folder, model, cli, elsewhere, monkeypatch):
    monkeypatch.setenv("PROMPTC_MODEL_MINE", "openai:gpt-4o")
    model.replies = [{"call": "fs_find_files", "with": {"glob": "**/*"}}, '{"a": "done"}']
    folder.write({"t.genai.yaml": TEST + "model: mine\ntools: fs_find_files\nschema: {a: x}\nprompt: Hi"})
    cli("test --record --scripted")
    elsewhere()
    monkeypatch.setattr(catalog, "_listed_info", lambda _: catalog.ModelInfo(native_tools=False))
    assert "scripted" in cli("test --replay").out
    assert len(model.requests) == 2


def test_a_prompty_model_from_a_variable_replays_without_it(folder, model, cli, elsewhere, monkeypatch):
    monkeypatch.setenv("OPENAI_CHOICE", "gpt-4o-mini")
    model.replies = "done"
    folder.write({"t.prompty": "---\nmodel: {id: '${env:OPENAI_CHOICE}', provider: openai}\n" + TEST + "---\nHi"})
    cli("test --record")
    elsewhere()
    cli("test --replay")


def test_a_command_is_not_run_again_and_no_key_is_kept(folder, model, cli, elsewhere):
    code = "import os; open('ran', 'a').write('x'); print(os.environ['OPENAI_API_KEY'], 'ghp_' + 'aB3xZ9' * 6)"
    steps = f"steps: [{{id: a, run: {json.dumps([sys.executable, '-c', code])}}}]\n"
    model.replies = f"done {KEY}"
    folder.write({"t.genai.yaml": TEST + steps + "prompt: '{{ a.text }}'"})
    cli("test --record")
    elsewhere()
    cli("test --replay")
    assert folder.read("ran") == "x"
    assert KEY not in (kept := folder.read("t.recording.yaml")) and "ghp_aB3" not in kept


def test_a_changed_file_fails_with_the_difference(folder, model, cli):
    model.replies = [{"call": "fs_read_file", "with": {"filename": "a.txt"}}, "done"]
    folder.write({"t.genai.yaml": TEST + "tools: fs_read_file\nprompt: Hi", "a.txt": "before"})
    cli("test --record")
    folder.write({"a.txt": "after"})
    out = cli("test --replay", code=1).out
    assert "no longer matches" in out and "before" in out and "after" in out
    assert len(model.requests) == 2


def test_a_mismatch_in_a_tool_does_not_go_back_to_the_model(folder, model, cli):
    text = TEST + "tools: [{name: ask, description: Asks, prompt: first}]\nprompt: Hi"
    model.replies = [{"call": "ask"}, "inner", "done"]
    folder.write({"t.genai.yaml": text})
    cli("test --record")
    folder.write({"t.genai.yaml": text.replace("first", "second")})
    out = cli("test --replay", code=1).out
    assert "second" in out and "Error:" not in out


def test_agents_that_ended_out_of_order_replay_in_that_order(folder, model, cli):
    def reply(request):
        said = json.dumps(request["messages"])
        if "Lead them" not in said:
            return {"text": "found", "delay": 0.2 * ("slow" in said and "MEMORY" not in said)}
        turn = sum(message["role"] == "assistant" for message in request["messages"])
        queries = [["slow", "quick"], ["last"], []][turn]
        return {"calls": [{"call": "agent_fs", "with": {"query": query}} for query in queries], "text": "done"}

    model.replies = reply
    folder.write({"t.genai.yaml": TEST + "tools: agent_fs\nprompt: Lead them"})
    cli("test --record")
    assert "finished:" in folder.read("t.recording.yaml")
    cli("test --replay")


def test_equal_items_of_each_keep_their_own_answers(folder, model, cli):
    model.replies = [{"text": "one", "delay": 0.1}, "two", "three"]
    folder.write({"t.genai.yaml": "tests: {keywords: zebra}\neach: '[1, 1, 1]'\nprompt: 'Say {{ item }}'"})
    shown = [cli(f"test --{mode}", code=1).out for mode in ("record", "replay")]
    first, second = ([line for line in out.splitlines() if "|" in line] for out in shown)
    assert first and first == second


def test_a_search_on_a_warm_index_replays_on_a_cold_one(folder, model, cli, elsewhere):
    search = "steps: [{id: s, call: retrieval_vector_search, with: {query: tides}}]\ntext: '{{ s.text }}'"
    folder.write({"t.genai.yaml": TEST + search, "a.md": "The tides are done."})
    cli("run t")
    cli("test --record")
    elsewhere()
    cli("test --replay")


def test_safety_checks_replay_without_their_service(folder, model, cli, elsewhere, monkeypatch):
    asked = []

    async def harm_categories(text, context):
        asked.append(text)
        return []

    monkeypatch.setattr(azure_safety, "harm_categories", harm_categories)
    monkeypatch.setenv(azure_safety.ENDPOINT, "http://127.0.0.1:1")
    model.replies = "done"
    folder.write({"t.genai.yaml": TEST + "system: system.safety_validate_harmful_content\nprompt: Hi"})
    cli("test --record")
    cli("test --replay")
    elsewhere()
    cli("test --replay")
    assert asked == ["done"]


def test_git_in_a_template_replays_in_another_checkout(folder, model, cli):
    model.replies = "done"
    folder.write({"t.genai.yaml": TEST + "prompt: 'On {{ git.branch() }}'"})
    subprocess.run(["git", "init", "-q", "-b", "first"], check=True)
    cli("test --record")
    subprocess.run(["git", "switch", "-q", "-c", "second"], check=True)
    cli("test --replay")
    assert "On first" in folder.read("t.recording.yaml")


def test_a_recording_outlives_a_failed_attempt_to_renew_it(folder, model, cli):
    model.replies = ["done", {"status": 400}]
    folder.write({"t.genai.yaml": TEST + "prompt: Hi"})
    assert "has no recording" in cli("test --replay", code=1).out
    cli("test --record")
    cli("test --record", code=1)
    cli("test --replay")
    assert "only 1 of 2 repeats" in cli("test --replay --repeat 2", code=1).out


@pytest.mark.parametrize(
    ("text", "cause"), [("version: 9", "version 9"), ("a: [", "damaged"), ("version: 1\nrecordings: [1]", "damaged")]
)
def test_an_unreadable_recording_is_named(folder, cli, text, cause):
    folder.write({"t.genai.yaml": TEST + "prompt: Hi", "t.recording.yaml": text})
    error = cli("test --replay", code=2).err
    assert "t.recording.yaml" in error and cause in error


STEPS = "steps: [{id: a, prompt: First}]\nprompt: 'Last {{ a.text }}'\n"


def test_the_cache_pays_only_for_the_edited_step(folder, model, cli, elsewhere):
    folder.write({"t.genai.yaml": STEPS})
    cli("run t --cache")
    again = cli("run t --cache --json")
    assert (again.json["usage"]["calls"], again.json["usage"]["cost"]) == (0, 0) and "kept answer" in again.err
    folder.write({"t.genai.yaml": STEPS.replace("Last", "Final")})
    cli("run t --cache")
    assert len(model.requests) == 3
    cli("run t")
    assert len(model.requests) == 5


def test_the_cache_keeps_a_good_step_but_not_the_answer_that_failed(folder, model, cli, elsewhere):
    model.replies = ["step", "not JSON"]
    folder.write({"t.genai.yaml": STEPS + "schema: {n: 1}"})
    cli("run t --cache", code=4)
    model.replies, before = '{"n": 2}', len(model.requests)
    cli("run t --cache")
    assert [request["messages"][-1]["content"] for request in model.requests[before:]] == ["Last step"]


def test_the_cache_drops_a_step_whose_edit_was_refused(folder, model, cli, elsewhere):
    model.replies = ["FILE ../x.txt:\n```\nx\n```", "Nothing to do."]
    folder.write({"t.genai.yaml": "steps: [{id: a, edits: '*.txt', prompt: Edit}]"})
    cli("run t --cache", code=4)
    assert cli("run t --cache").out == "Nothing to do.\n"


def test_the_cache_tells_servers_apart(folder, model, cli, elsewhere, monkeypatch):
    folder.write({"t.genai.yaml": "prompt: Hi"})
    cli("run t --cache")
    monkeypatch.setenv("OPENAI_BASE_URL", f"{model.origin}/other/v1")
    cli("run t --cache")
    assert len(model.requests) == 2
