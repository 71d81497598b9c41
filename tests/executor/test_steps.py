import json
import sys
import threading

import pytest

import promptc
from tests.support.sample_files import GITHUB_TOKEN

ECHO = [{"echo": True}]


def python(code, *arguments):
    return json.dumps([sys.executable, "-c", code, *arguments])


def test_each_runs_at_once_and_keeps_its_order(folder, model):
    together = threading.Barrier(3, timeout=20)

    def reply(request):
        together.wait()
        return {"echo": True, "delay": 0.1 * (request["messages"][-1]["content"] == "a")}

    model.replies = reply
    result = folder.run("each: [a, b, c]\nprompt: '{{ item }}'")
    assert (result.text, result.data, result.usage.calls) == ("a\n\nb\n\nc", ["a", "b", "c"], 3)


def test_a_failed_item_is_named_and_only_the_others_propose_edits(folder, model, cli):
    model.replies = lambda request: {"status": 400} if request["messages"][-1]["content"] == "b" else {"echo": True}
    folder.write({"s.genai.yaml": "each: [a, b, c]\nprompt: '{{ item }}'\nwrite: {to: '{{ item }}.txt'}"})
    done = cli("run s --apply-edits --json", code=3)
    assert "b: " in done.err and "1 of 3 items" in done.err
    assert [edit["path"] for edit in done.json["edits"]] == ["a.txt", "c.txt"]
    assert folder.read("c.txt") == "c\n" and not (folder.root / "b.txt").exists()


def test_an_item_that_cannot_be_compiled_does_not_stop_the_others(folder, model):
    with pytest.raises(promptc.RunError, match="1 of 2 items"):
        folder.run("each: [1, 0]\nprompt: '{{ 1 / item }}'")
    assert len(model.requests) == 1


def test_a_later_step_does_not_run_on_partial_results(folder, model):
    model.replies = [{"status": 400}, "fine"]
    with pytest.raises(promptc.RunError):
        folder.run("steps: [{id: a, each: [1, 2], prompt: 'n {{ item }}'}]\nprompt: 'Merge {{ a.text }}'")
    assert "Merge" not in str(model.requests)


def test_steps_that_read_the_item_run_for_each_and_earlier_ones_once(folder, model):
    model.replies = ECHO
    text = (
        "steps: [{id: once, prompt: shared}, {id: own, prompt: 'own {{ item }}'}]\n"
        "each: [1, 2, 3]\nif: item != 2\ntext: '{{ once.text }}, {{ own.text }}'"
    )
    result = folder.run(text)
    assert result.data == ["shared, own 1", "shared, own 3"] and result.usage.calls == 3


def test_a_condition_is_tested_as_soon_as_it_can_be_known(folder, model):
    result = folder.run("steps: [{id: a, text: ''}, {id: b, prompt: Hi}]\nif: a.text\nprompt: Hi")
    assert (result.finish_reason, model.requests) == ("skipped", [])


def test_a_skipped_step_says_so_to_later_ones(folder):
    assert folder.run("steps: [{id: a, if: false, text: x}]\ntext: '[{{ a.text }}] {{ a.skipped }}'").text == "[] True"


def test_compile_shows_placeholders_and_runs_nothing(folder):
    command = python("open('ran', 'w')")
    plan = folder.compile(f"steps: [{{id: a, run: {command}}}]\nprompt: '{{{{ a.data.rows[0] | upper }}}}'")
    assert plan.pending and plan.messages[-1]["content"] == "⟨a.data.rows[0], once it has run⟩"
    assert not (folder.root / "ran").exists()


def test_a_file_that_a_command_makes_is_read_after_it(folder):
    command = python("open('made.txt', 'w').write('fresh')")
    assert folder.run(f"steps: [{{id: a, run: {command}}}]\ntext: '{{{{ read(\"made.txt\") }}}}'").text == "fresh"


def test_an_argument_stays_one_argument_and_json_output_is_data(folder):
    command = python("import json, sys; print(json.dumps(sys.argv[1:]))", "{{ a }}")
    assert folder.run(f"run: {command}", a="x y; $(z) 'w'").data == ["x y; $(z) 'w'"]


def test_a_commands_credentials_do_not_reach_the_model(folder, model):
    command = python(f"import os; print('{GITHUB_TOKEN}', os.environ['OPENAI_API_KEY'])")
    folder.run(f"steps: [{{id: a, run: {command}}}]\nprompt: '{{{{ a.text }}}}'")
    assert GITHUB_TOKEN not in str(model.requests) and model.environ["OPENAI_API_KEY"] not in str(model.requests)


@pytest.mark.parametrize(
    ("argv", "expected"),
    [(python("raise SystemExit('broken')"), "exit code 1:\nbroken"), ("[no-such-program]", "cannot run")],
)
def test_a_failing_command_fails_the_run(folder, argv, expected):
    with pytest.raises(promptc.RunError, match=expected):
        folder.run(f"run: {argv}")


def test_with_keeps_the_type_of_one_expression(folder):
    folder.write({"f.py": "def kinds(a, b, c):\n    return [type(value).__name__ for value in (a, b, c)]"})
    text = "python: f.py:kinds\nwith: {a: '{{ 1 + 1 }}', b: 'n{{ 1 }}', c: \"{{ {'k': {'m': 1}} }}\"}"
    assert folder.run(text).data == ["int", "str", "dict"]


def test_what_python_prints_is_not_the_result(folder, cli):
    folder.write({"f.py": "def f():\n    print('noise')\n    return 'result'", "s.genai.yaml": "python: f.py:f"})
    assert cli("run s").out == "result\n"


def test_a_called_spec_gets_arguments_and_files_but_no_variables(folder):
    folder.write({"inner.genai.yaml": "text: '{{ a }} {{ files[0] }} {{ b | default(\"none\") }}'", "x.txt": "x"})
    assert folder.run("call: inner\nwith: {a: 1, files: '*.txt'}", b="outer").text == "1 x.txt none"


def test_a_write_must_be_within_the_edits_of_every_task_around_it(folder):
    folder.write({"inner.genai.yaml": "edits: '*'\ntext: a\nwrite: {to: a.py}"})
    with pytest.raises(promptc.RefusedError, match="not among"):
        folder.run("edits: '*.md'\ncall: inner")


def test_a_file_that_changes_during_the_run_is_not_overwritten(folder, model):
    folder.write({"a.txt": "old\n"})
    model.replies = lambda _: folder.write({"a.txt": "theirs\n"}) or "ours"
    with pytest.raises(promptc.RefusedError, match="changed since it was read"):
        folder.run("prompt: '{{ read(\"a.txt\") }}'\nwrite: {to: a.txt}")


def test_one_step_seeing_a_file_whole_does_not_let_another_replace_it(folder, model):
    folder.write({"a.txt": "one\ntwo\n"})
    model.replies = ["Fine.", "FILE a.txt:\n```\nONE\n```"]
    text = "steps: [{id: a, prompt: \"{{ def('A', files) }}\"}]\nprompt: \"{{ def('A', files, sliceHead=1) }}\""
    with pytest.raises(promptc.RefusedError, match="only part"):
        folder.run(text, files=["a.txt"])


def test_the_python_api_writes_only_on_apply(folder):
    result = folder.run("text: new\nwrite: {to: a.txt}")
    assert not (folder.root / "a.txt").exists()
    assert result.apply().edits[0].applied and folder.read("a.txt") == "new\n"
