"""commit-message, review and pr-description."""

import re

import pytest

from tests.support.github_server import person
from tests.support.sample_files import GITHUB_TOKEN

LONG = "".join(f"value_{n} = {n}\n" for n in range(1, 401))


@pytest.mark.parametrize(
    "answer",
    [
        "Don't crash\n\nIt did.",
        "```text\nDon't crash\n\nIt did.\n```",
        '"Don\'t crash\n\nIt did."',
        "Here is the commit message:\n\n```\nDon't crash\n\nIt did.\n```\n",
    ],
)
def test_commit_message_is_bare_and_comes_from_the_staged_changes_alone(repo, model, cli, sent, answer):
    repo.stage({"a.py": f"staged = '{GITHUB_TOKEN}'\n", ".env": "HIDDEN=1\n"})
    repo.write({"a.py": "unstaged = 2\n"})
    model.replies = [answer]
    assert cli("run commit-message").out == "Don't crash\n\nIt did.\n"
    [request] = sent()
    assert "+staged" in request
    assert not re.search(f"unstaged|HIDDEN|{GITHUB_TOKEN}", request)


def test_compile_shows_the_very_request_for_a_commit_message(repo, cli):
    repo.stage({"a.py": "staged = 1\n"})
    assert "+staged = 1" in cli("compile commit-message").out


def test_huge_staged_diff_is_condensed_in_rounds_and_no_line_is_lost(repo, model, cli, sent, small_window):
    repo.stage({"big.py": LONG, "last.py": "end = 1\n"})
    model.replies = lambda request: "A note of some length. " * 12 if "PART" in str(request) else "Add values"
    done = cli("run commit-message")
    parts = [text for text in sent() if "diff --git" in text]
    assert done.out == "Add values\n"
    assert re.findall(r"\+value_(\d+)", "".join(sorted(parts, key=first_value))) == [str(n) for n in range(1, 401)]
    assert all("diff --git a/big.py" in text for text in sent() if "+value_" in text)
    assert any("+end = 1" in text for text in parts)
    assert any(text.startswith("PART") and "A note" in text for text in sent())
    assert "cut" not in done.err


def first_value(text):
    return int(found[1]) if (found := re.search(r"\+value_(\d+)", text)) else 0


def test_lock_file_is_named_without_its_lines(repo, model, cli, sent):
    repo.stage({"uv.lock": LONG, "web/package-lock.json": LONG, "clock.json": "tick\n"})
    cli("run commit-message")
    [request] = sent()
    assert all(text in request for text in ("b/uv.lock", "b/web/package-lock.json", "+tick"))
    assert "value_1" not in request


@pytest.mark.parametrize(
    ("job", "reason"),
    [
        ("commit-message", "nothing is staged"),
        ("review", "nothing has changed since main"),
        ("pr-description", "nothing has changed since main"),
        ("spellcheck", "no Markdown file to check"),
        ("docstrings", "no docstring is missing in the changed"),
        ("alt-text", "every image has a description"),
        ("transform --var pattern=zebra --var instruction=Shout", "nothing matches zebra"),
        ("ask --var question=zebra", "no document has any word"),
    ],
)
def test_job_with_nothing_to_do_says_why_and_calls_no_model(repo, model, cli, job, reason):
    repo.commit({"a.md": "Text\n", "a.py": "def f():\n    pass\n"})
    done = cli(f"run {job}")
    assert (done.out, model.requests, done.err.count(reason)) == ("", [], 1)


@pytest.fixture
def branch(repo):
    repo.commit({"app.py": LONG})
    repo.commit({"app.py": LONG.replace("= 300\n", "= 1 / 0\n")}, "Divide", branch="fix")
    repo.git("checkout", "-q", "main")
    repo.commit({"later.py": "on_main = 1\n"})
    repo.git("checkout", "-q", "fix")


def test_review_numbers_the_lines_of_the_branchs_own_changes(branch, model, cli, sent):
    model.replies = ["```\n::error file=app.py,line=300::Division by zero.\n```"]
    done = cli("run review --json --fail-on-errors", code=1)
    assert [(found["file"], found["line"]) for found in done.json["annotations"]] == [("app.py", 300)]
    assert "```" not in done.json["text"]
    assert "[300] +value_300 = 1 / 0" in sent()[0]
    assert "on_main" not in sent()[0]


def test_review_takes_a_base_and_files(branch, repo, model, cli, sent):
    repo.commit({"one.py": "one = 1\n", "two.py": "two = 2\n"})
    cli("run review two.py --var base=HEAD~1")
    assert re.findall(r"\+(\w+) =", sent()[0]) == ["two"]
    assert "no branch, tag or commit 'mian'" in cli("run review --var base=mian", code=2).err


def test_each_piece_of_a_long_review_names_its_file_and_keeps_true_numbers(repo, model, cli, sent, small_window):
    repo.commit({"a.md": "a\n"})
    repo.commit({"big.py": LONG}, branch="big")
    cli("run review")
    assert len(sent()) > 5
    assert all("diff --git a/big.py b/big.py" in text for text in sent())
    assert sorted(map(int, re.findall(r"\[(\d+)\] \+value_\1 ", "".join(sent())))) == list(range(1, 401))


def test_pr_description_sees_commits_and_changes_and_keeps_its_own_code_block(branch, model, cli, sent):
    text = "Divides.\n\n```python\n1 / 0\n```\n\nDone."
    model.replies = [f"```markdown\n{text}\n```"]
    assert cli("run pr-description").out == f"{text}\n"
    assert "Divide\n" in sent()[0]
    assert "+value_300 = 1 / 0" in sent()[0]


@pytest.fixture
def pull(branch, repo, github):
    diff = repo.git("diff", "main...fix")
    return github.add_pull("fix", "What a person wrote.", {"app.py": diff[diff.index("@@") :]})


def test_review_is_published_and_a_rerun_updates_it(pull, github, model, cli):
    github.add_comment(pull["number"], "Thanks!", person("reader"))
    for word in ("First", "Second"):
        model.replies = [f"{word} look.\n::error file=app.py,line=300::{word} bug\n::notice file=app.py,line=3::Far"]
        cli("run review --pull-request-reviews --pull-request-comment")
    [inline], (theirs, ours) = github.review_comments, github.comments
    assert (inline["path"], inline["line"], theirs["body"]) == ("app.py", 300, "Thanks!")
    assert "Second bug" in inline["body"]
    assert "Second look." in ours["body"]
    assert "`app.py:3`: Far" in ours["body"]
    assert "First" not in ours["body"] + inline["body"]


def test_description_is_published_below_what_a_person_wrote(pull, model, cli):
    for text in ("Old text.", "New text."):
        model.replies = [text]
        cli("run pr-description --pull-request-description")
    assert pull["body"].startswith("What a person wrote.")
    assert "New text." in pull["body"]
    assert "Old text." not in pull["body"]


def test_nothing_is_spent_without_a_pull_request(branch, github, model, cli):
    assert "pull request" in cli("run review --pull-request-comment", code=2).err
    assert model.requests == []


def test_failed_review_publishes_nothing(pull, github, model, cli):
    model.replies = [{"text": "::error file=app.py,line=300::Half a", "finish": "length"}]
    cli("run review --pull-request-reviews", code=3)
    assert github.writes == []
