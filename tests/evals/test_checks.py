import json

import pytest


def spec(test, rest="prompt: Hi\n"):
    return {"t.genai.yaml": f"tests: {json.dumps(test)}\n{rest}"}


ANSWER = '{"city": "Oslo", "n": 1}'


@pytest.mark.parametrize(
    ("kind", "holds", "fails"),
    [
        ("equals", {"value": ANSWER}, {"value": "Oslo"}),
        ("equals", {"value": {"n": 1, "city": "Oslo"}}, {"value": {"n": True, "city": "Oslo"}}),
        ("contains", {"value": 1}, {"value": "oslo"}),
        ("icontains", {"value": "OSLO"}, {"value": "Bergen"}),
        ("contains-all", {"value": "Oslo, city"}, {"value": ["Oslo", "Bergen"]}),
        ("contains-any", {"value": ["Oslo", "Bergen"]}, {"value": ["Bergen"]}),
        ("starts-with", {"value": '{"city'}, {"value": "city"}),
        ("regex", {"value": r"O\w+o"}, {"value": "^Oslo"}),
        ("is-json", {}, {"value": {"required": ["country"]}}),
        ("cost", {"threshold": 0.01}, {"threshold": 0.000001}),
        ("latency", {"threshold": 600_000}, {"threshold": -1}),
        ("python", {"value": "json.loads(output)['n'] == 1"}, {"value": "x = 0.4\nreturn x", "threshold": 0.5}),
        ("python", {"value": "file://c.py"}, {"value": "file://c.py:other"}),
    ],
)
def test_an_assert_passes_and_fails_and_not_turns_it_round(folder, model, cli, kind, holds, fails):
    model.replies = ANSWER
    tests = [
        {"description": f"{prefix}{name}", "asserts": {"type": prefix + kind, **given}}
        for prefix in ("", "not-")
        for name, given in (("holds", holds), ("fails", fails))
    ]
    code = "def get_assert(output, context): return True\ndef other(output, context): return {'pass': False}\n"
    folder.write(spec(tests) | {"c.py": code})
    out = cli("test t", code=1).out
    for line in ("passed  t: holds", "failed  t: fails", "failed  t: not-holds", "passed  t: not-fails"):
        assert line in out


def test_a_check_that_breaks_is_an_error_even_when_negated(folder, model, cli):
    folder.write(spec({"asserts": {"type": "not-python", "value": "1 / 0"}}))
    out = cli("test t", code=1).out
    assert "1 error" in out and "ZeroDivisionError" in out


def test_tool_calls_edits_and_findings_are_checked_and_nothing_is_written(folder, model, cli):
    answer = "FILE new.txt:\n```\nhello\n```\n::error file=a.py,line=2,endLine=4::Off by one\n"
    model.replies = [{"call": "math_eval", "with": {"expression": "1+1"}}, answer]
    asserts = [
        {"type": "calls-tool", "value": "math_eval", "with": {"expression": "1+1"}},
        {"type": "not-calls-tool", "value": "math_eval", "with": {"expression": "2"}},
        {"type": "edits-file", "path": "*.txt", "value": "hello"},
        {"type": "not-edits-file", "path": "*.txt", "value": "bye"},
        {"type": "not-edits-file", "path": "other.txt"},
        {"type": "has-finding", "path": "a.py", "line": 3, "severity": "error", "value": "off by"},
        {"type": "not-has-finding", "line": 5},
        {"type": "not-has-finding", "severity": "warning"},
    ]
    folder.write(spec({"asserts": asserts}, "tools: math_eval\nedits: '*.txt'\nprompt: Hi\n"))
    cli("test t")
    assert [path.name for path in folder.root.iterdir()] == ["t.genai.yaml"]


@pytest.mark.parametrize("key", ["rubrics", "facts"])
@pytest.mark.parametrize(
    ("verdict", "code", "shown"),
    [
        ('{"reason": "It greets.", "pass": true}', 0, ["1 passed", "It greets."]),
        ('{"reason": "It is rude.", "pass": false}', 1, ["1 failed", "It is rude."]),
        ("Looks fine, pass", 1, ["1 error", "the judge failed"]),
        ({"status": 400}, 1, ["1 error", "the judge failed"]),
    ],
)
def test_a_judge_gives_its_reason_and_never_passes_by_failing(folder, model, cli, key, verdict, code, shown):
    model.replies = ["Hello", verdict]
    folder.write(spec({key: "Is polite"}))
    out = cli("test t --model small", code=code).out
    assert all(text in out for text in shown)
    assert [request["model"] for request in model.requests[:2]] == ["gpt-4o-mini", "gpt-4o"]


@pytest.mark.parametrize(
    ("test", "cause"),
    [
        ({"description": "idle"}, "has no check"),
        ({"keywords": []}, "has no check"),
        ({"keywords": " "}, "is empty"),
        ({"asserts": {"type": "regex", "value": "("}}, "not a valid regular expression"),
        ({"asserts": {"type": "python", "value": "1 +"}}, "not valid Python"),
        ({"asserts": {"type": "contains"}}, "needs a 'value'"),
        ({"asserts": {"type": "cost", "value": 1}}, "takes a 'threshold'"),
        ({"asserts": {"type": "contians", "value": "a"}}, "did you mean 'contains'"),
        ("gone.yaml", "cannot read gone.yaml"),
        ("../out.yaml", "outside the workspace"),
    ],
)
def test_a_faulty_test_is_named_by_test_and_by_check(folder, model, cli, test, cause):
    folder.write(spec(test))
    assert cause in cli("test", code=2).err
    out = cli("check", code=2).out
    assert cause in out and "t.genai.yaml:1:" in out
    assert not model.requests
