import os
import subprocess
import sys
from xml.etree import ElementTree

import pytest

SAY = "parameters: {word: {type: string}}\nprompt: Say {{ word }}\n"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("c.yaml", "- {vars: {word: '0150'}, keywords: 0150}\n- {vars: {word: b}, keywords: zebra}\n"),
        ("c.json", '[{"vars": {"word": "0150"}, "keywords": "0150"}, {"vars": {"word": "b"}, "keywords": "zebra"}]'),
        ("c.csv", "\ufeffMy tests\r\nWord;Keywords\r\n0150;0150\r\n\r\nb;zebra\r\n"),
    ],
)
def test_tests_come_from_a_file_beside_the_spec(folder, model, cli, name, text):
    model.replies = {"echo": True}
    folder.write({"g/t.genai.yaml": f"tests: {name}\n{SAY}", f"g/{name}": text})
    out = cli("test", code=1).out
    assert "passed  t: word=0150" in out and "failed  t: word=b" in out and f"at g/{name}:" in out


def test_a_misspelt_column_is_not_a_dropped_check(folder, model, cli):
    folder.write({"t.genai.yaml": f"tests: c.csv\n{SAY}", "c.csv": "word,keywords,forbiden\na,a,a\n"})
    assert "did you mean 'forbidden'" in cli("test", code=2).err


def test_a_test_that_cannot_render_fails_by_name_and_the_others_go_on(folder, model, cli):
    tests = "tests: [{description: bare, keywords: a}, {description: whole, vars: {word: a}, keywords: hello}]\n"
    folder.write({"t.genai.yaml": tests + SAY, "untested.genai.yaml": "prmpt: x"})
    out = cli("test", code=1).out
    assert "error   t: bare" in out and "no value for 'word'" in out and "passed  t: whole" in out


def test_no_tests_is_not_a_success(folder, cli):
    folder.write({"t.genai.yaml": "prompt: Hi"})
    assert "no spec here has tests" in cli("test", code=2).err
    assert "t.genai.yaml has no tests" in cli("test t", code=2).err


def test_models_are_compared_and_a_flaky_test_fails(folder, model, cli):
    model.replies = ["yes", "yes", "yes", "<script>\x00no"]
    folder.write({"t.genai.yaml": "tests: {description: a <b>, keywords: 'yes'}\nprompt: Hi"})
    out = cli("test -m large -m small --repeat 2 --concurrency 1 --junit r.xml --html r.html", code=1).out
    assert "flaky   t: a <b> [small] (1 of 2 passed)" in out
    rows = [line.split()[:3] for line in out.splitlines()]
    assert ["large", "2/2", "100%"] in rows and ["small", "1/2", "50%"] in rows
    report = ElementTree.fromstring(folder.read("r.xml"))
    assert (report.get("tests"), report.get("failures")) == ("2", "1")
    assert report.find(".//failure").get("message").startswith("flaky")
    page = folder.read("r.html")
    assert "&lt;script&gt;" in page and "<script" not in page and "a &lt;b&gt;" in page


def test_a_test_brings_its_own_files_and_history(folder, model, cli):
    model.replies = {"echo": True}
    text = """\
tests:
  commits:
    - {files: {a.txt: "one\\n"}}
    - {branch: work, message: Add two, files: {a.txt: "one\\ntwo\\n"}}
  staged: {b.txt: "staged\\n"}
  workspace: {c.txt: {file: fixture.txt}}
  files: c.txt
  keywords: [+two, +staged, Add two, copied]
  forbidden: fixture.txt
system: []
prompt: "{{ git.diff('main') }} {{ git.log('main') }} {{ files[0].content }} {{ glob('*.txt') }}"
"""
    folder.write({"t.genai.yaml": text, "fixture.txt": "copied"})
    cli("test --record")
    cli("test --replay")
    assert not (folder.root / "a.txt").exists()
    folder.write({"t.genai.yaml": text.replace('"staged', '"changed')})
    assert "+changed" in cli("test --replay", code=1).out


@pytest.mark.parametrize("test", ["workspace: {../x.txt: a}", "workspace: {.git/config: a}", "files: ../x.txt"])
def test_a_test_cannot_reach_out_of_its_workspace(folder, model, cli, test):
    folder.write({"t.genai.yaml": f"tests: {{keywords: a, {test}}}\nprompt: Hi", "../x.txt": "mine"})
    out = cli("test", code=1).out
    assert "outside the workspace" in out or "protected" in out
    assert not model.requests


def test_pytest_collects_and_replays_without_litellm(folder, model, cli):
    tests = "tests: [{description: good, keywords: hello}, {description: bad, keywords: zebra}]\n"
    conftest = "import sys\ndef pytest_unconfigure(): print('litellm:', 'litellm' in sys.modules)\n"
    folder.write({"t.genai.yaml": tests + "prompt: Hi", "u.genai.yaml": "prompt: Hi", "conftest.py": conftest})
    cli("test --record", code=1)
    command = [sys.executable, "-m", "pytest", "-q", "-p", "promptc.evals.pytest_plugin"]
    out = subprocess.run(
        command, env=os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}, capture_output=True, text=True
    ).stdout
    assert "1 failed, 1 passed" in out and "t.genai.yaml::bad" in out and "litellm: False" in out
    assert len(model.requests) == 2
