"""A spec, a step and a tool are the same thing, and take and give values alike."""

import subprocess
import sys

import pytest

import promptc
from tests.support.sample_files import GITHUB_TOKEN
from tests.support.terminal import Terminal

SUM = "tools: [{name: sum, description: Add, parameters: {a: 1, b: 2}, text: '{{ a + b }}'}]\n"


def test_a_step_calls_a_tool_that_its_spec_declares(folder, model):
    model.replies = ['{"n": 4}', {"echo": True}]
    steps = "steps: [{id: n, schema: {n: 1}, prompt: Pick}, {id: s, call: sum, with: {a: 3, b: '{{ n.data.n }}'}}]\n"
    assert folder.run(SUM + steps + "prompt: It is {{ s }}").text == "It is 7"
    assert folder.run(SUM + "each: [1, 2]\ncall: sum\nwith: {a: '{{ item }}', b: 10}").data == ["11", "12"]


def test_a_called_tool_waits_for_the_step_that_it_reads(folder, model):
    spec = (
        "tools: [{name: loud, text: '{{ said.text | upper }}'}]\nsteps: [{id: said, prompt: Hi}, {id: b, call: loud}]"
    )
    assert folder.run(spec).text == "HELLO"


def test_a_tool_that_wraps_a_built_in_of_its_own_name_does_not_call_itself(folder):
    assert folder.run("tools: [{call: math_eval, with: {expression: 6*7}}]\ncall: math_eval").text == "42"


@pytest.mark.parametrize(
    ("given", "cause"), [("{a: 1}", "no value for 'b'"), ("{a: 1, c: 2}", "sum takes no 'c'"), ("{a: x, b: 1}", "'a'")]
)
def test_a_call_of_a_declared_tool_must_fit_it(folder, given, cause):
    assert cause in folder.refusal(f"{SUM}call: sum\nwith: {given}")


def test_a_python_spec_takes_its_functions_parameters(folder, model, cli):
    folder.write({"f.py": 'def f(n: int, by: int = 1):\n    "Count on."\n    return n + by\n'})
    folder.write({"more.genai.yaml": "python: f.py:f"})
    assert cli("run more --var n=2").out == "3\n"
    assert "no value for 'n'" in cli("run more", code=2).err
    model.replies = [{"call": "more", "with": {"n": 2.0, "by": 5}}, {"echo": True}]
    assert folder.run("tools: more\nprompt: Go").text == "7"
    assert model.requests[0]["tools"][0]["function"]["description"] == "Count on."
    assert "takes no 'm'" in folder.refusal("python: f.py:f\nwith: {m: 1}")
    assert "f needs 'n'" in folder.refusal("steps: [{id: a, python: 'f.py:f', with: {by: 1}}]")


def test_python_gets_files_and_results_as_its_annotations_ask(folder):
    folder.write({"a.md": "x", "f.py": "def f(a: str, b: str, c: list[str]):\n    return ' '.join([a, b, *c])\n"})
    steps = "steps: [{id: one, text: hi}, {id: two, each: [p, q], text: '{{ item }}'}]\n"
    call = "python: f.py:f\nwith: {a: '{{ files[0] }}', b: '{{ one }}', c: '{{ two }}'}"
    assert folder.run(steps + call, ["a.md"]).text == "a.md hi p q"


@pytest.mark.parametrize(
    ("value", "data"), [("Point(3)", {"x": 3}), ("[Side.LEFT]", ["left"]), ("[float('nan')]", [None]), ("'hi'", "hi")]
)
def test_what_python_returns_is_json_data(folder, value, data):
    head = "import dataclasses, enum\nPoint = dataclasses.make_dataclass('Point', ['x'])\n"
    folder.write({"f.py": f"{head}Side = enum.Enum('Side', {{'LEFT': 'left'}})\ndef f():\n    return {value}\n"})
    assert folder.run("python: f.py:f").data == data


@pytest.mark.parametrize("action", [f"run: ['{sys.executable}', -c, 'import f; f.f()']", "python: f.py:f"])
def test_a_programs_error_holds_no_credential(folder, model, cli, action):
    code = f"import os\ndef f():\n    raise ValueError(os.environ['OPENAI_API_KEY'] + ' {GITHUB_TOKEN}')\n"
    folder.write({"f.py": code, "s.genai.yaml": action})
    said = cli("run s", code=3).err
    assert "ValueError" in said
    assert model.environ["OPENAI_API_KEY"] not in said and GITHUB_TOKEN not in said


@pytest.mark.parametrize(
    ("step", "holds"), [("if: false, text: x", 0), ("text: ' '", 0), ("text: '[]'", 0), ("text: x", 1)]
)
def test_a_step_that_gave_nothing_is_false(folder, step, holds):
    assert folder.run(f"steps: [{{id: a, {step}}}]\ntext: '{{{{ 1 if a else 0 }}}}'").text == str(holds)


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("steps: [{id: a, prompt: Hi}]\nprompt: '{{ a.txt }}'", "step 'a' has no 'txt'"),
        ("tools: [{name: t, parameters: {a: 1}, text: '{{ a + b }}'}]\nprompt: Hi", "no value for 'b'"),
        ("prompt: Hi\nwrite: {to: '{{ target }}'}", "no value for 'target'"),
    ],
)
def test_a_wrong_name_is_found_before_a_model_is_paid(folder, spec, cause):
    assert cause in folder.refusal(spec)


def test_a_chunk_has_text_as_a_match_does(folder):
    assert folder.run("each: chunk('one line', 100)\ntext: '{{ item.text }}'").text == "one line"


def test_an_empty_answer_or_no_data_does_not_replace_a_file(folder, model):
    folder.write({"a.txt": "keep\n"})
    with pytest.raises(promptc.InputError, match="nothing to write"):
        folder.run("prompt: Hi\nwrite: {to: a.txt, text: '{{ data }}'}")
    model.replies = [""]
    with pytest.raises(promptc.RefusedError, match="would be emptied"):
        folder.run("prompt: Hi\nwrite: {to: a.txt}")
    assert folder.run("text: x\nwrite: {to: a.txt, text: ''}").edits[0].after == ""


@pytest.mark.parametrize("key", ["if", "each"])
@pytest.mark.parametrize("before", ["", "steps: [{id: a, prompt: Hi}]\n"])
def test_a_reason_for_skipping_is_all_that_is_said(folder, model, cli, key, before):
    folder.write({"s.genai.yaml": f"{before}{key}: skip('no work' {'~ a.text[:0]' if before else ''})\nprompt: Hi"})
    assert cli("run s").err.splitlines()[-1] == "no work"


def test_an_unfinished_step_is_not_printed_as_the_result(folder, model, cli):
    folder.write({"s.genai.yaml": "steps: [{id: n, each: [a, b], prompt: '{{ item }}'}]\nprompt: '{{ n }}'"})
    model.replies = [{"status": 400}, "a note"]
    assert cli("run s --concurrency 1", code=3).out == ""


def test_a_built_in_tools_error_does_not_quote_its_source(folder, model):
    model.replies = [{"call": "fs_ask_file", "with": {"filename": "no.md", "query": "Why?"}}, {"echo": True}]
    assert folder.run("tools: fs_ask_file\nprompt: Go").text == "Error: no.md: no such file"


@pytest.mark.parametrize(
    ("agent", "tool", "arguments", "lacking"),
    [
        ("agent_web", "retrieval_web_search", {"query": "rain"}, "TAVILY_API_KEY"),
        ("agent_interpreter", "python_code_interpreter_run", {"main": "print(1)"}, "install bubblewrap"),
        ("agent_github", "github_issues_list", {}, "GITHUB_REPOSITORY"),
    ],
)
def test_an_agent_that_is_not_set_up_says_so_and_the_run_goes_on(
    folder, model, monkeypatch, agent, tool, arguments, lacking
):
    monkeypatch.delenv("SEARXNG_API_BASE", raising=False)
    monkeypatch.setenv("PATH", str(folder.root))
    model.replies = [{"call": agent, "with": {"query": "Go"}}, {"call": tool, "with": arguments}, {"echo": True}]
    assert lacking in folder.run(f"tools: {agent}\nprompt: Go").text


@pytest.mark.parametrize(("path", "written"), [("a.py", "x = 1\n"), ("a.md", "```python\nx = 1\n```\n")])
def test_a_fence_around_an_answer_is_written_only_to_markdown(folder, model, path, written):
    model.replies = ["```python\nx = 1\n```"]
    assert folder.run(f"prompt: Hi\nwrite: {{to: {path}}}").edits[0].after == written


def test_a_file_is_its_path_to_a_tool_that_takes_one(folder):
    folder.write({"a.md": "tide"})
    assert folder.run("each: files\ncall: fs_read_file\nwith: {filename: '{{ item }}'}", ["a.md"]).text == "tide"


def test_what_a_functions_own_program_prints_is_not_the_result(folder):
    folder.write({"f.py": "import os\ndef f():\n    os.system('echo noise')\n    return 'result'\n"})
    folder.write({"s.genai.yaml": "python: f.py:f"})
    done = subprocess.run([sys.executable, "-m", "promptc", "run", "s"], capture_output=True, text=True, check=True)
    assert (done.stdout, done.stderr) == ("result\n", "noise\n")


def test_calls_for_the_caller_are_shown_after_text_that_streamed(folder, model, tmp_path):
    folder.write({"s.genai.yaml": "tools: [{name: weather, parameters: {city: x}}]\nprompt: Go"})
    model.replies = [{"text": "Let me look.", "call": "weather", "with": {"city": "Oslo"}}]
    with Terminal("run", "s", state=tmp_path) as terminal:
        terminal.expect("Let me look.")
        terminal.expect("Oslo")
