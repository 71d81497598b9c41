"""spellcheck, alt-text, transform and docstrings."""

import ast
import json
import re

import pytest

from tests.support.sample_files import GITHUB_TOKEN, picture


def proofread(request):
    lines = re.findall(r"^\[(\d+)\] (.*)", request["messages"][-1]["content"], re.MULTILINE)
    return json.dumps({"fixes": [{"line": int(n), "wrong": "teh", "right": "the"} for n, s in lines if "teh" in s]})


def test_spellcheck_changes_the_prose_of_changed_files_and_nothing_else(repo, model, cli):
    page = (
        "\ufeff---\nid: teh\n---\n# See X title\n\nX `teh` [X link](teh.md) https://a.test/teh tehran <a id='teh'>\n\n"
        f"```\nteh\n```\n\n    teh\n\n- X list\n\n    X item, key {GITHUB_TOKEN}\n\n[ref]: teh\n"
    ).replace("\n", "\r\n")
    before, after = (re.sub(r"\bX\b", word, page) for word in ("teh", "the"))
    repo.commit({"old.md": "teh\n", "page.md": ""})
    repo.write({"page.md": before, "new.md": "teh end", "new.txt": "teh", "empty.md": ""})
    model.replies = proofread
    done = cli("run spellcheck --apply-edits")
    assert [repo.read(name) for name in ("page.md", "new.md", "old.md", "new.txt")] == [
        after,
        "the end",
        "teh\n",
        "teh",
    ]
    assert "new.md:1: teh -> the" in done.out
    cli("undo")
    assert repo.read("page.md") == before


def test_spellcheck_covers_a_long_file_before_the_first_commit(repo, model, cli):
    page = "".join(f"Paragraph {n} is about {'teh' if n % 100 == 0 else 'a'} thing.\n\n" for n in range(1001))
    repo.write({"long.md": page})
    model.replies = proofread
    cli("run spellcheck --apply-edits")
    assert len(model.requests) > 3
    assert repo.read("long.md") == page.replace("teh", "the")


def test_spellcheck_fixes_only_the_named_line_and_ignores_words_that_are_not_there(repo, model, cli):
    repo.write({"a.md": "It is their book.\nPut it their.\n"})
    fixes = [(2, "their", "there"), (1, "absent", "x"), (1, "", "x"), (9, "book", "x"), (1, "is", "")]
    model.replies = [json.dumps({"fixes": [dict(zip(("line", "wrong", "right"), f, strict=True)) for f in fixes]})]
    cli("run spellcheck a.md --apply-edits")
    assert repo.read("a.md") == "It is their book.\nPut it there.\n"


def test_alt_text_fills_local_images_and_skips_the_rest_by_name(repo, model, cli, sent):
    page = (
        '![X](img/a%20b.png "Title") [![X](../top(1).png?raw=true)](x) ![X](/top(1).png) ![X](<img/a b.png>)\n'
        "![Kept](img/a%20b.png) `![](../top(1).png)` \\![](../top(1).png)\n\n```\n![](../top(1).png)\n```\n"
        "![](gone.png)\n![](http://127.0.0.1:1/far.png)\n![](v.svg)\n![](../../out.png)\n"
    )
    image = picture((8, 8))
    repo.commit({"docs/p.md": page.replace("X", ""), "docs/img/a b.png": image, "top(1).png": image, "docs/v.svg": "<"})
    model.replies = ['"A chart of a[0]\n](x) & <b>"']
    done = cli("run alt-text --apply-edits")
    assert repo.read("docs/p.md") == page.replace("X", r"A chart of a\[0\] \](x) & \<b\>")
    assert [text.count("<image>") for text in sent()] == [1] * 4
    for skipped in ("7: skipped gone.png", "8: skipped http://127.0.0.1:1/far.png", "9: skipped v.svg"):
        assert f"docs/p.md:{skipped}" in done.err


def test_broken_image_fails_alone(repo, model, cli):
    repo.commit({"p.md": "![](bad.png)\n![](good.png)\n", "bad.png": b"\x89PNG", "good.png": picture((8, 8))})
    model.replies = ["A square."]
    assert "bad.png" in cli("run alt-text --apply-edits", code=3).err
    assert repo.read("p.md") == "![](bad.png)\n![A square.](good.png)\n"


@pytest.mark.parametrize(
    ("pattern", "answer", "expected"),
    [
        (r"old\(x\)", "new(x)", "    new(x)\n"),
        (r"old\(x\)", '"new(x)"', "    new(x)\n"),
        (r"old\(x\)", "`new(x)`", "    new(x)\n"),
        (r"old\(x\)", '```\n"text"\n```', '    "text"\n'),
        (r"^ *old.*\n", "Sure:\n```python\nnew(x)\n```\nThat is all.", "    new(x)\n"),
        (r"^ *old.*", "```python\nif x:\n    new(x)\n```", "    if x:\n        new(x)\n"),
        (r"old.*", "```python\n    if x:\n        new(x)\n```", "    if x:\n        new(x)\n"),
        (r"old.*", "a()\n\nb()", "    a()\n\n    b()\n"),
        (r"old.*", "a()\n    b()", "    a()\n    b()\n"),
    ],
)
def test_transform_fits_the_answer_to_the_matchs_place(repo, model, cli, pattern, answer, expected):
    repo.commit({"a.py": "def f(x):\n    old(x)\n    return x\n"})
    model.replies = [answer]
    cli("run transform --apply-edits --var instruction=Renew --var", f"pattern={pattern}")
    assert repo.read("a.py") == f"def f(x):\n{expected}    return x\n"


@pytest.mark.parametrize("pattern", [r"(?s)if x.*1\)", r"(?s)^\tif.*", r"'\w+'", r'(?s)""".*"""', r"\s+a\b"])
def test_transform_that_repeats_the_match_changes_nothing(repo, model, cli, pattern):
    repo.commit({"a.py": 'def f(x):\n\tif x:\n\t\ta(\'s\')\n\n\t\tb(1)\n\treturn """\nraw\n"""\n'})
    model.replies = lambda request: re.search(r"(?s)MATCH:\n(.*?\n```)\n", request["messages"][-1]["content"])[1]
    assert cli("run transform --json --var instruction=Keep --var", f"pattern={pattern}").json["edits"] == []
    assert model.requests


def test_transform_skips_a_credential_and_lands_every_other_match(repo, model, cli):
    repo.commit({"a.txt": f"say one\r\nsay {GITHUB_TOKEN}\r\nsay two\r\n", "b.txt": "say three"})
    model.replies = ["shout"]
    done = cli("run transform a.txt --apply-edits --var instruction=Shout --var 'pattern=say .*'")
    assert (repo.read("a.txt"), repo.read("b.txt")) == (f"shout\r\nsay {GITHUB_TOKEN}\r\nshout\r\n", "say three")
    assert "a.txt:2: skipped" in done.err


MODULE = '''\
TEMPLATE = """
def in_a_string():
    pass
"""


class Shape(Base):  # é
    @property
    def area(self):
        # A comment.
        return 1

    def _private(self):
        pass

    def short(self): ...

    def kept(self):
        """Kept."""


async def fetch(
    url: str = "a:",
    mark="""
#""",
) -> dict[str, int]:

    def local():
        pass
'''


def code_of(source):
    tree = ast.parse(source)
    found = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef) and ast.get_docstring(node):
            found[node.name] = ast.get_docstring(node)
            node.body.pop(0)
    return ast.dump(tree), found


@pytest.mark.parametrize(
    ("answer", "docstring"),
    [
        ("Do it.", "Do it."),
        ('```python\ndef other():\n    """Do it."""\n    return 2\n```', "Do it."),
        ('```python\n"""Do it.\n\nMore:\n    x\nEnd.\n"""\n```', "Do it.\n\nMore:\n    x\nEnd."),
        ('Ends """\nimport os\n""""" here', 'Ends """\nimport os\n""""" here'),
        ('Reads C:\\new and says "hi"', 'Reads C:\\new and says "hi"'),
    ],
)
def test_docstrings_are_added_and_no_answer_can_change_the_code(repo, model, cli, answer, docstring):
    repo.write({"m.py": MODULE.replace("\n", "\r\n"), "broken.py": "def f(:\n"})
    model.replies = [answer]
    done = cli("run docstrings --apply-edits")
    code, found = code_of(repo.read("m.py"))
    assert code == code_of(MODULE)[0]
    assert found == {"kept": "Kept."} | dict.fromkeys(("Shape", "area", "fetch"), docstring)
    assert "# A comment.\r\n        return 1" in repo.read("m.py")
    assert "broken.py:1: skipped" in done.err
    assert not list(repo.root.rglob("__pycache__"))


def test_file_that_no_longer_parses_is_rolled_back_even_with_no_python_on_the_path(repo, model, cli, monkeypatch):
    ascii_only = "# coding: ascii\ndef f():\n    pass\n"
    repo.commit({"a.py": ascii_only, "b.py": "def g():\n    pass\n"})
    monkeypatch.setenv("PATH", "")
    model.replies = ["Résumé."]
    assert "a.py: rolled back" in cli("run docstrings a.py b.py --apply-edits", code=4).err
    assert (repo.read("a.py"), repo.read("b.py")) == (ascii_only, 'def g():\n    """Résumé."""\n    pass\n')
