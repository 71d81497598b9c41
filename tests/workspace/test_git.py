import os

import pytest

from promptc.errors import InputError
from promptc.workspace import Workspace
from promptc.workspace.git import Git
from tests.support.sample_files import GITHUB_TOKEN, git, private_key_lines, write

TEN_LINES = "".join(f"line {n}\n" for n in range(1, 11))


def commit(root, message, files):
    write(root, files)
    git(root, "add", "-A")
    git(root, "commit", "-qm", message)


@pytest.fixture
def repo(tmp_path):
    git(tmp_path, "init", "-q", "-b", "main")
    commit(tmp_path, "Start", {"a.txt": TEN_LINES, "gone.txt": "bye\n", ".env": "A=hush\nB=hush\n"})
    return Git(Workspace(tmp_path))


def test_a_diff_against_a_branch_starts_at_the_merge_base(repo, tmp_path):
    git(tmp_path, "branch", "topic")
    commit(tmp_path, "On main", {"main.txt": "only on main\n"})
    git(tmp_path, "switch", "-q", "topic")
    (tmp_path / "gone.txt").unlink()
    commit(tmp_path, "On topic\n\nWhy.", {"å b.txt": "on topic\n", "c.bin": b"\0"})
    os.utime(tmp_path / "a.txt", (1, 1))
    diff = repo.diff("main")
    assert "+on topic" in diff
    assert "only on main" not in diff
    assert repo.diff("main...topic") == diff
    assert [file.path for file in repo.files("main")] == ["å b.txt"]
    assert [(c["subject"], c["body"], c["author"]) for c in repo.log("main")] == [("On topic", "Why.", "Test")]


def test_staged_and_paths_narrow_a_diff(repo, tmp_path):
    write(tmp_path, {"docs/new.md": "staged\n", "a.txt": "unstaged\n"})
    git(tmp_path, "add", "docs")
    assert [file.path for file in repo.files()] == ["a.txt", "docs/new.md"]
    assert "+staged" in repo.diff(staged=True)
    assert (
        repo.diff(staged=True)
        == repo.diff(paths="**/*.{md,rst}")
        == repo.diff(paths=["docs"])
        == repo.diff(paths="!a.txt")
    )
    assert repo.status() == [
        {"path": "a.txt", "status": "modified", "staged": False},
        {"path": "docs/new.md", "status": "added", "staged": True},
    ]


def test_numbers_are_those_of_the_new_file(repo, tmp_path):
    write(tmp_path, {"a.txt": TEN_LINES.replace("line 8\n", "++ new\nnewer\n")})
    assert "[7]  line 7\n-line 8\n[8] +++ new\n[9] +newer\n[10]  line 9\n" in repo.diff(numbered=True)


def test_protected_files_stay_out_even_when_renamed(repo, tmp_path):
    git(tmp_path, "mv", ".env", "plain.txt")
    write(tmp_path, {'q"é\t/.env': "C=hush\n", "x b/y.pem": "hush\n"})
    git(tmp_path, "add", "-A")
    git(tmp_path, "config", "diff.noprefix", "true")
    assert repo.diff() == repo.diff(staged=True) == repo.diff(paths="plain.txt") == repo.diff(paths="**/.e*") == ""
    assert repo.files() == repo.status() == []


@pytest.mark.parametrize(
    "base", ["HEAD:.env", ":.env", "HEAD:.env..HEAD:a.txt", "--output=made", "-p", "HEAD^{tree}", "mian"]
)
def test_a_base_must_be_a_commit(repo, tmp_path, base):
    for call in (repo.diff, repo.files, repo.log):
        with pytest.raises(InputError, match="no branch, tag or commit"):
            call(base)
    assert not (tmp_path / "made").exists()


def test_other_arguments_are_never_options(repo, tmp_path):
    assert repo.log(path="--output=made") == repo.log(author="--output=made") == []
    assert repo.diff(paths="--output=made") == ""
    assert not (tmp_path / "made").exists()


def test_a_credential_in_a_diff_is_redacted_and_named(repo, tmp_path):
    key = private_key_lines()
    commit(tmp_path, f"Use {GITHUB_TOKEN}", {"key.txt": "\n".join(key) + "\n"})
    write(tmp_path, {"a.txt": TEN_LINES + GITHUB_TOKEN + "\n", "key.txt": "\n".join(key[:12] + key[13:]) + "\n"})
    notes = []
    diff = repo.diff(on_note=notes.append)
    assert "+<redacted:github-token>" in diff
    assert not any(line[:20] in diff for line in key[1:-1])
    assert notes[0].startswith("a.txt:11: redacted")
    assert repo.log(count=1)[0]["subject"] == "Use <redacted:github-token>"
    assert GITHUB_TOKEN in Git(Workspace(tmp_path, redact=False)).diff()


def test_no_configured_program_runs_and_the_index_is_not_written(repo, tmp_path):
    write(
        tmp_path,
        {".git/mark": "#!/bin/sh\ntouch ran\n", ".git/info/attributes": "* diff=x filter=x\n", "a.txt": "new\n"},
    )
    program = tmp_path / ".git/mark"
    program.chmod(0o755)
    for key in [
        "diff.external",
        "diff.x.textconv",
        "diff.x.command",
        "core.fsmonitor",
        "core.pager",
        "filter.x.clean",
        "filter.x.process",
    ]:
        git(tmp_path, "config", key, str(program))
    git(tmp_path, "config", "filter.x.required", "true")
    os.utime(tmp_path / "gone.txt", (1, 1))
    index = (tmp_path / ".git/index").read_bytes()
    assert "+new" in repo.diff()
    assert len(repo.files()) == len(repo.status()) == len(repo.log()) == 1
    assert not (tmp_path / "ran").exists()
    assert (tmp_path / ".git/index").read_bytes() == index


def test_branches_tags_and_the_remote_are_reported(repo, tmp_path):
    assert (repo.last_tag(), repo.remote_url()) == (None, None)
    git(tmp_path, "tag", "v1")
    git(tmp_path, "switch", "-qc", "topic")
    git(tmp_path, "remote", "add", "origin", "https://jo:hush@example.com/a.git")
    assert (repo.branches(), repo.branch(), repo.default_branch()) == (["main", "topic"], "topic", "main")
    assert (repo.last_tag(), repo.remote_url()) == ("v1", "https://example.com/a.git")
    assert len(repo.log(author="TEST", since="2000-01-01", path="a.txt")) == 1


def test_a_repository_without_commits_has_a_diff_and_no_log(tmp_path):
    with pytest.raises(InputError, match="not a git repository"):
        Git(Workspace(tmp_path)).diff()
    git(tmp_path, "init", "-q")
    write(tmp_path, {"a.txt": "first\n"})
    git(tmp_path, "add", "a.txt")
    repo = Git(Workspace(tmp_path))
    assert "+first" in repo.diff(staged=True)
    assert repo.log() == []
