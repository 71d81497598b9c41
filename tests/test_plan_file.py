import asyncio
import json
from pathlib import Path

import pytest

import promptc
from promptc.plan_file import plan_to_json


def save(folder, cli, spec, arguments=""):
    folder.write({"s.genai.yaml": spec})
    folder.write({"plan.json": cli(f"compile s --format plan {arguments}").out})


def test_a_saved_plan_sends_what_compile_showed_without_its_spec(folder, model, cli):
    folder.write({"a.txt": "then"})
    save(folder, cli, "temperature: 0.50\nstop: END\nprompt: \"{{ def('A', files) }}\"", "a.txt")
    shown = cli("compile s a.txt --format messages").json
    folder.write({"a.txt": "now"})
    (folder.root / "s.genai.yaml").unlink()
    cli("run plan.json")
    assert model.requests[0]["messages"] == shown and model.requests[0]["temperature"] == 0.5


def test_a_saved_plan_runs_its_tools_and_steps(folder, model, cli):
    spec = (
        "steps: [{id: a, each: [1, 2], text: '{{ item }}'}]\n"
        "tools: {name: greet, text: 'Hi {{ who }}'}\nprompt: '{{ a | join(\"+\") }}'"
    )
    save(folder, cli, spec, "--var who=Bo")
    model.replies = [{"call": "greet"}, {"echo": True}]
    assert cli("run plan.json").out == "Hi Bo\n"
    assert model.requests[0]["messages"][-1]["content"] == "1+2"
    folder.write({"s.genai.yaml": spec + "\ntitle: changed"})
    assert "has changed" in cli("run plan.json", code=2).err


def test_a_key_that_the_spec_spells_out_is_not_in_the_plan_but_is_used(folder, model, cli):
    save(folder, cli, f"model: openai:a\nconnection: {{endpoint: '{model.url}', apiKey: spelt-out-key}}\nprompt: Hi")
    assert "spelt-out-key" not in folder.read("plan.json")
    cli("run plan.json")
    assert model.headers[0]["authorization"] == "Bearer spelt-out-key"


def test_a_plan_survives_the_round_trip(folder, cli):
    folder.write({"a.txt": "line\n" * 50})
    block = "{{ def('A', files, maxTokens=20, detectPromptInjection='available') }}"
    save(folder, cli, f'tools: math_eval\nedits: "*"\nsteps: [{{id: a, run: [date]}}]\nprompt: "{block}"', "a.txt")
    assert plan_to_json(promptc.load_plan("plan.json")) == json.loads(folder.read("plan.json"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[]", "is not a plan"),
        ('{"version": 99}', "plan format 99"),
        ('{"version": 1, "id": "a", "action": "prompt"}', "needs 'request'"),
        ('{"version": 1, "id": "a", "action": "text"}', "no 'origin'"),
    ],
)
def test_a_file_that_is_no_sound_plan_is_refused(folder, cli, text, expected):
    folder.write({"plan.json": text})
    assert expected in cli("run plan.json", code=2).err


def test_a_plan_of_format_1_still_runs(folder, model):
    plan = promptc.load_plan(Path(__file__).parent / "stored" / "plan-1.json")
    assert asyncio.run(promptc.arun(plan)).text == "Hello"
    assert model.requests[0]["messages"][-1] == {"role": "user", "content": "Write about rain."}
