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


@pytest.mark.parametrize(
    ("kind", "value", "answer", "code"),
    [
        ("equals", "hi", "hi\n", 1),
        ("equals", 5, "5", 0),
        ("equals", 5, "5.0", 1),
        ("starts-with", "a", " a", 1),
        ("contains-all", '"a, b",c,', "a, b c", 0),
        ("contains-any", '"x, b",z', 'b"', 1),
        ("icontains", "caf\u00e9", "CAFE\u0301", 0),
        ("is-json", "{type: array}", "{}", 1),
        ("is-json", "file://s.json", "[]", 0),
        ("not-contains", "file://word.txt", "a secret!", 1),
        ("contains", "file://.env", "a", 2),
        ("not-contains", "{{ city }}", "Oslo", 1),
        ("contains-all", ["{{ country | upper }}"], "NORWAY", 0),
        ("not-contains", "{{ citty }}", "Oslo", 2),
        ("contains", "{{", "{{", 0),
        ("contains", "{% raw %}{{ a }}{% endraw %}", "{{ a }}", 0),
        ("not-python", "'{{ city }}' in output", "Oslo", 2),
        (
            "python",
            "context['vars']['country'] == output and context['vars']['city'] in context['prompt']",
            "Norway",
            0,
        ),
        ("python", "'True'", "a", 0),
        ("python", "json.dumps({'pass_': True})", "a", 0),
        ("not-python", "math.nan", "a", 1),
        ("python", "file://gone.py", "a", 2),
    ],
)
def test_values_mean_what_they_do_in_promptfoo(folder, model, cli, kind, value, answer, code):
    model.replies = answer
    test = {"vars": {"country": "Norway"} if "country" in str(value) else {}, "asserts": {"type": kind, "value": value}}
    folder.write(spec(test, "parameters: {city: Oslo}\nprompt: Visit {{ city }}\n"))
    folder.write({"s.json": '{"type": "array"}', "word.txt": "secret\n", ".env": "A=b"})
    assert ("1 error" in cli("test t", code=code).out) == (code == 2 or value == "math.nan")


def test_a_score_below_the_threshold_fails_whatever_its_pass_says(folder, model, cli):
    folder.write(spec({"asserts": {"type": "python", "value": "{'pass': True, 'score': 0.1}", "threshold": 0.5}}))
    assert "its score is 0.1" in cli("test t", code=1).out


@pytest.mark.parametrize(
    ("table", "code", "shown"),
    [
        ("Post code,__expected,Notes\n0150,Visit 0150,x\n1,starts-with: Visit,\n2,cost(1),", 0, "3 passed"),
        ('postCode,want,asserts\n1,it,"contains: {{ want }}\nnot-is-json"\n2,x,regex: 2$', 0, "2 passed"),
        ("__description,postCode,__expected1,__expected2\nboth,1,contains:1,not-contains:1", 1, "failed  t: both"),
        ("postCode,keywords,Keywords\n1,absent,visit", 1, "'absent'"),
        ("postCode,__expected\n1,javascript: true", 2, "no assert 'javascript'"),
    ],
)
def test_a_table_holds_asserts(folder, model, cli, table, code, shown):
    model.replies = {"echo": True}
    folder.write(spec("t.csv", "prompt: Visit {{ postCode }}\n") | {"t.csv": table})
    assert shown in cli("test t", code=code).out


def test_tests_come_from_a_workbook(folder, model, cli):
    import openpyxl

    book = openpyxl.Workbook()
    for row in (["Code", "Keywords"], ["0150", "0150"], [9008, 9009]):
        book.active.append(row)
    book.save(folder.root / "t.xlsx")
    model.replies = {"echo": True}
    folder.write(spec("t.xlsx", "prompt: Visit {{ code }}\n"))
    assert "1 passed, 1 failed" in cli("test t", code=1).out


def test_a_recording_follows_a_test_whose_checks_or_variables_change(folder, model, cli):
    def write(city, word):
        tests = [{"vars": {"city": "Lima"}, "keywords": "Lima"}, {"vars": city and {"city": city}, "keywords": word}]
        folder.write(spec(tests, "parameters: {city: Oslo}\nprompt: Visit {{ city }}\n"))

    model.replies = {"echo": True}
    write({}, "Oslo")
    cli("test --record")
    write({}, "Visit")
    cli("test --replay")
    write("Rome", "Visit")
    assert "Visit Rome" in cli("test --replay", code=1).out
    assert len(model.requests) == 2


@pytest.mark.parametrize("options", ["--junit t.genai.yaml", "--html .", "--junit r --html r"])
def test_a_report_is_not_saved_over_a_spec(folder, model, cli, options):
    folder.write(spec({"keywords": "a"}))
    assert "cannot be saved as" in cli(f"test {options}", code=2).err
    assert not model.requests
