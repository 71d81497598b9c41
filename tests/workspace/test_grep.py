import pytest

from promptc.errors import InputError
from promptc.workspace import Workspace
from tests.support.sample_files import GITHUB_TOKEN, write


def test_a_match_has_its_line_groups_and_offsets(tmp_path):
    write(tmp_path, {"a.py": "\ufeffx = 1\r\ndef f():\r\ndef g(a):\r\n", "b.py": b"\0def h():"})
    found = Workspace(tmp_path).grep(r"^def (\w+)\((a)?\):$", "*.py")
    assert [(m.path, m.line, m.groups, m.start, m.end, m.exact) for m in found] == [
        ("a.py", 2, ("f", ""), 6, 14, True),
        ("a.py", 3, ("g", "a"), 15, 24, True),
    ]


def test_offsets_hold_around_a_credential_and_no_search_reveals_it(tmp_path):
    text = f"a = '{GITHUB_TOKEN}' # one\nb = 2 # two\n"
    write(tmp_path, {"a.py": text})
    workspace = Workspace(tmp_path)
    assert [(text[m.start : m.end], m.exact) for m in workspace.grep(r"# \w+", "a.py")] == [
        ("# one", True),
        ("# two", True),
    ]
    (line,) = workspace.grep("^a.*", "a.py")
    assert (line.text, line.exact, line.end) == ("a = '<redacted:github-token>' # one", False, text.index("\n"))
    assert not line.file.exact
    assert workspace.grep("aB3x", "a.py") == []


def test_a_runaway_or_invalid_expression_is_an_error(tmp_path, monkeypatch):
    monkeypatch.setattr("promptc.workspace.grep.SECONDS_A_FILE", 0.05)
    write(tmp_path, {"a.txt": "a" * 80 + "!"})
    for expression, message in [
        ("(a|aa)+$", "took too long"),
        ("(", "not a valid"),
        ("((a{9999}){9999}){9999}", "repeats"),
    ]:
        with pytest.raises(InputError, match=message):
            Workspace(tmp_path).grep(expression, "*")
