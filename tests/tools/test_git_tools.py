import subprocess

import pytest

from promptc.errors import InputError
from promptc.tools import git
from tests.support.tool_context import Context, write_files


@pytest.fixture
def context(tmp_path):
    def run(*arguments):
        identity = ["-c", "user.name=Tester", "-c", "user.email=test@example.com", "-c", "commit.gpgSign=false"]
        subprocess.run(["git", *identity, *arguments], cwd=tmp_path, check=True, capture_output=True)

    run("init", "-b", "main")
    write_files(tmp_path, {"a.txt": "one\n", ".env": "A=1\n"})
    run("add", "-f", ".")
    run("commit", "-m", "First")
    run("tag", "v1")
    run("switch", "-c", "topic")
    write_files(tmp_path, {"b.txt": "two\n"})
    run("add", ".")
    run("commit", "-m", "Second")
    write_files(tmp_path, {"a.txt": "changed\n", ".env": "A=hush\n"})
    return Context(tmp_path)


def test_branches_tags_and_status_come_from_the_repository(context):
    assert git.branch_list(context) == ["main", "topic"]
    assert (git.branch_current(context), git.branch_default(context), git.last_tag(context)) == ("topic", "main", "v1")
    assert git.status(context) == [{"path": "a.txt", "status": "modified", "staged": False}]


@pytest.mark.parametrize(
    ("filters", "subjects"),
    [({}, ["Second", "First"]), ({"base": "main", "head": "topic"}, ["Second"]), ({"path": "a.txt"}, ["First"])],
)
def test_commits_are_listed_newest_first(context, filters, subjects):
    assert [commit["subject"] for commit in git.list_commits(context, **filters)] == subjects


def test_a_diff_leaves_out_protected_files_and_shows_the_others_in_part(context):
    text = git.diff(context)
    assert "+changed" in text
    assert "hush" not in text
    assert [(file.path, file.whole) for file in context.seen] == [("a.txt", False)]
    assert git.diff(context, staged=True) == "No differences."


def test_a_diff_between_commits_leaves_out_the_work_tree(context):
    text = git.diff(context, base="topic~1", head="topic")
    assert "+two" in text
    assert "changed" not in text


def test_an_argument_is_never_an_option(context):
    option = "--output=made.txt"
    for tool in (git.diff, git.list_commits):
        for arguments in ({"base": option}, {"base": "main", "head": option}):
            with pytest.raises(InputError, match="no branch, tag or commit"):
                tool(context, **arguments)
    assert git.diff(context, paths=[option]) == "No differences."
    assert git.list_commits(context, path=option, author=option, since=option) == []
    assert not (context.workspace.root / "made.txt").exists()


@pytest.mark.parametrize("tool", [git.status, git.diff, git.last_tag, git.branch_current])
def test_a_folder_without_git_is_an_error(tmp_path, tool):
    with pytest.raises(InputError, match="not a git repository"):
        tool(Context(tmp_path))
