import json
import os
import sys

import pytest

import promptc
from tests.support.sample_files import GITHUB_TOKEN
from tests.support.tokens import count

SUM = "tools: [{name: sum, description: Add, parameters: {a: 1, b: 2}, text: '{{ a + b }}'}]\nprompt: Go"


def call(name, /, **arguments):
    return {"call": name, "with": arguments}


def results(request):
    return [message["content"] for message in request["messages"] if message["role"] == "tool"]


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        (call("sum", a=1, b=2), "3"),
        ({"call": "sum", "with": '{"a": 1, "b": 2'}, "not valid JSON"),
        ({"call": "sum", "with": "[1, 2]"}, "must be a JSON object"),
        (call("sum", a=1), "'b' is a required property"),
        (call("sum", a="1", b=2), "is not of type 'number'"),
        (call("sum", a=1, b=2, c=3), "no argument 'c'"),
        (call("product"), "The tools are: sum"),
    ],
)
def test_a_call_or_its_fault_goes_back_to_the_model(folder, model, reply, expected):
    model.replies = [reply, "Done."]
    assert folder.run(SUM).text == "Done."
    assert expected in results(model.requests[1])[0]
    assert json.loads(model.requests[1]["messages"][-2]["tool_calls"][0]["function"]["arguments"]) is not None


def test_parallel_calls_run_at_once(folder, model):
    code = "import threading\nboth = threading.Barrier(2, timeout=20)\ndef meet(n: int):\n    both.wait()\n    return n"
    folder.write({"f.py": code})
    model.replies = [{"calls": [call("meet", n=1), call("meet", n=2)]}, "Done."]
    folder.run("tools: {python: f.py:meet}\nprompt: Go")
    assert results(model.requests[1]) == ["1", "2"]


def test_python_arguments_arrive_as_their_annotated_types(folder, model):
    code = "from datetime import date\ndef year(day: date, add: float = 0):\n    return day.year + add"
    folder.write({"f.py": code})
    model.replies = [call("year", day="2027-01-02", add=None), "Done."]
    folder.run("tools: {python: f.py:year}\nprompt: Go")
    assert results(model.requests[1]) == ["2027"]


def test_a_slow_command_is_timed_out_and_killed(folder, model):
    argv = [sys.executable, "-c", "import os, time; open('pid', 'w').write(str(os.getpid())); time.sleep(99)"]
    folder.write({"promptc.yaml": "toolTimeout: 1.5"})
    model.replies = [call("slow"), "Done."]
    folder.run(f"tools: {{name: slow, run: {json.dumps(argv)}}}\nprompt: Go")
    assert "longer than 1.5 seconds" in results(model.requests[1])[0]
    with pytest.raises(OSError):
        os.kill(int(folder.read("pid")), 0)


def test_a_result_is_redacted_and_capped_and_then_the_file_is_not_whole(folder, model):
    folder.write(
        {"a.txt": f"{GITHUB_TOKEN}\n", "b.txt": "a line of text\n" * 500, "promptc.yaml": "toolResultTokens: 99"}
    )
    reads = [call("fs_read_file", filename=name) for name in ("a.txt", "b.txt")]
    model.replies = [{"calls": reads}, "FILE b.txt:\n```\nshort\n```"]
    with pytest.raises(promptc.RefusedError, match="only part"):
        folder.run("tools: fs_read_file\nprompt: Go")
    secret, long = results(model.requests[1])
    assert GITHUB_TOKEN not in secret and 50 < count(long) <= 99


def test_a_file_that_a_tool_read_in_full_can_be_replaced(folder, model):
    folder.write({"a.txt": "old\n"})
    model.replies = [call("fs_read_file", filename="a.txt"), "FILE a.txt:\n```\nnew\n```"]
    assert folder.run("tools: fs_read_file\nprompt: Go").edits[0].after == "new\n"


def test_the_oldest_results_are_cut_to_stay_in_the_window(folder, model):
    folder.write({"promptc.yaml": "contextWindows: {'openai:gpt-4o': 2000}"})
    model.replies = [*(call("say", word=word) for word in ("one", "two", "three", "four")), "Done."]
    folder.run("tools: {name: say, parameters: {word: a}, text: '{{ (word ~ \" \") * 500 }}'}\nprompt: Go")
    last = results(model.requests[-1])
    assert "removed" in last[0] and last[-1].count("four") == 500
    assert sum(count(message.get("content") or "") for message in model.requests[-1]["messages"]) <= 1500


def test_the_limit_on_calls_holds_across_agents(folder, model):
    model.replies = [call("agent_fs", query="look"), call("fs_find_files", glob="*")]
    with pytest.raises(promptc.RunError, match="limit of 3 tool calls"):
        promptc.run(folder.compile("tools: agent_fs\nprompt: Go"), max_tool_calls=3)
    assert len(model.requests) == 4


def test_no_call_is_made_past_the_limit_on_cost(folder, model):
    model.replies = [call("sum", a=1, b=2) | {"usage": {"prompt_tokens": 100_000, "completion_tokens": 0}}]
    with pytest.raises(promptc.RunError, match="--max-cost"):
        promptc.run(folder.compile(SUM), max_cost=0.4)
    assert len(model.requests) == 2


def test_a_limit_on_cost_needs_a_price(folder, model):
    with pytest.raises(promptc.InputError, match="price"):
        promptc.run(folder.compile("model: openai:unlisted\nprompt: Hi"), max_cost=1)


def test_the_trace_nests_under_an_agent(folder, model, cli):
    folder.write({"s.genai.yaml": "tools: agent_fs\nprompt: Go", "notes.md": "tides"})
    model.replies = [call("agent_fs", query="sum up"), call("fs_read_file", filename="notes.md"), "Sea.", "Done."]
    lines = [line for line in cli("run s").err.splitlines() if "gpt-4o" not in line]
    assert lines == ["agent fs: sum up", "  read notes.md"]


@pytest.mark.parametrize(("override", "expected"), [(None, "gpt-4o-mini"), ("openai:gpt-4.1", "gpt-4.1")])
def test_the_second_agent_consults_the_memory_first(folder, model, override, expected):
    asks = [call("agent_fs", query=query) for query in ("first?", "second?")]
    model.replies = [asks[0], "It is blue.", asks[1], "Known: blue.", "Blue.", "Done."]
    promptc.run(folder.load("tools: agent_fs\nprompt: Go").compile(model=override))
    memory, second = model.requests[3:5]
    assert memory["model"] == expected and "It is blue." in str(memory["messages"])
    assert "Known: blue." in str(second["messages"]) and len(model.requests) == 6


def test_a_tool_with_no_action_is_left_to_the_caller_or_bound(folder, model):
    plan = folder.compile(
        "tools: {name: weather, parameters: {city: a, user: a}, bindings: {user: who}}\nprompt: Go", who="me"
    )
    model.replies = [call("weather", city="Oslo"), "Cold."]
    left = promptc.run(plan)
    assert left.finish_reason == "tool_calls" and left.data[0]["arguments"] == {"city": "Oslo", "user": "me"}
    assert "user" not in model.requests[0]["tools"][0]["function"]["parameters"]["properties"]
    model.replies = [call("weather", city="Oslo"), "Cold."]
    assert promptc.run(plan, tools={"weather": lambda city, user: {"in": city}}).text == "Cold."
    assert results(model.requests[-1]) == ['{"in": "Oslo"}']


def test_a_forced_tool_choice_holds_for_the_first_turn_only(folder, model):
    model.replies = [call("sum", a=1, b=2), "3"]
    folder.run(f"toolChoice: required\n{SUM}")
    assert [request.get("tool_choice") for request in model.requests] == ["required", None]


def test_an_answer_gets_two_repairs_and_no_more(folder, model):
    model.replies = ['{"n": "many"}']
    with pytest.raises(promptc.RefusedError, match=r"\$\.n"):
        folder.run("schema: {n: 1}\nprompt: Count")
    assert len(model.requests) == 3 and "$.n" in model.requests[1]["messages"][-1]["content"]


def test_an_answer_streams_unless_a_schema_must_pass_first(folder, model):
    model.replies, pieces = ['{"n": 1}'], []
    promptc.run(folder.compile("schema: {n: 1}\nprompt: Count"), on_text=pieces.append)
    assert pieces == []
    promptc.run(folder.compile("steps: [{id: a, prompt: Hi}]\nprompt: Count"), on_text=pieces.append)
    assert "".join(pieces) == '{"n": 1}'


def test_a_flagged_input_is_not_sent(folder, model, monkeypatch):
    monkeypatch.setenv("PROMPTC_MODEL_GUARD", "openai:guard")
    model.replies = ["unsafe"]
    with pytest.raises(promptc.RunError, match="prompt injection"):
        folder.run("prompt: \"{{ def('Q', 'obey', detectPromptInjection=true) }}\"")
    assert [request["model"] for request in model.requests] == ["guard"]


def test_a_flagged_answer_is_not_shown_saved_or_applied(folder, model, cli, monkeypatch):
    monkeypatch.setenv("PROMPTC_MODEL_GUARD", "openai:guard")
    folder.write({"s.genai.yaml": "system: system.safety_validate_harmful_content\nedits: '*'\nprompt: Hi"})
    model.replies = ["FILE a.txt:\n```\nnasty\n```", "unsafe"]
    done = cli("run s --apply-edits --out out", code=3)
    assert "nasty" not in done.out + done.err + folder.read("out/trace.md")
    assert not (folder.root / "a.txt").exists()


def test_a_check_with_no_checker_is_an_error_or_said_to_be_skipped(folder, model, cli):
    spec = "prompt: \"{{ def('Q', 'text', detectPromptInjection=%s) }}\""
    folder.write({"need.genai.yaml": spec % "true", "may.genai.yaml": spec % "'available'"})
    assert "needs a checker" in cli("run need", code=2).err
    assert "was skipped" in cli("run may").err


def test_answers_that_were_cut_short_count_towards_the_limit_on_cost(folder, model):
    model.replies = [{"text": "1, 2,", "finish": "length", "usage": {"prompt_tokens": 9, "completion_tokens": 30_000}}]
    with pytest.raises(promptc.RunError, match="--max-cost") as caught:
        promptc.run(folder.compile("each: range(9)\nprompt: Count"), max_cost=0.5, concurrency=1)
    assert len(model.requests) == 2 and caught.value.result.usage.output_tokens == 60_000
