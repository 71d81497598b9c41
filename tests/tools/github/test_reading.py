import subprocess
import time

import pytest

from promptc.errors import InputError, RunError
from promptc.tools.github import actions, files, issues
from promptc.tools.github.repository import find_repository, parse_remote
from tests.support.github_server import TOKEN, person
from tests.support.loopback import Answer, redirect
from tests.support.tool_context import Context


@pytest.fixture
def context(tmp_path, github):
    return Context(tmp_path, github.environ)


def test_issues_are_paged_without_the_pull_requests_among_them(github, context):
    for number in range(150):
        github.add_issue(f"Issue {number}", labels=["bug"])
        github.add_pull(f"branch-{number}")
    found = context.run(issues.list_issues, count=60)
    assert [issue["title"] for issue in found] == [f"Issue {number}" for number in range(149, 89, -1)]
    assert (found[0]["labels"], found[0]["body"], found[0]["author"]) == (["bug"], "", "author")
    assert len(github.api.requests) == 2


def test_issues_can_be_filtered(github, context):
    github.add_issue("open bug", labels=["bug"])
    github.add_issue("closed bug", labels=["bug"], state="closed", user=None)
    github.add_issue("closed idea", state="closed")
    assert [one["title"] for one in context.run(issues.list_issues, state="closed", labels="bug")] == ["closed bug"]


def test_an_issue_a_pull_request_and_their_comments_are_read(github, context):
    github.add_issue("Crash", "It stops.")
    github.add_pull("fix", "Mends it.")
    github.add_comment(1, "Here too.", person("reader"))
    github.add_comment(2, "Why?", person("reader"), path="a.py", line=3)
    assert context.run(issues.get_issue, 1)["body"] == "It stops."
    assert context.run(issues.list_comments, 1)[0]["body"] == "Here too."
    assert context.run(issues.get_pull, 2)["head"] == "fix"
    assert [pull["number"] for pull in context.run(issues.list_pulls)] == [2]
    assert context.run(issues.list_review_comments, 2)[0]["line"] == 3
    assert not github.writes


def test_files_are_read_whatever_their_name_or_size(github, context):
    github.files = {"docs/a b#?%.md": "\ufeffé\r\n".encode(), "big.txt": b"x" * (2**20 + 1), "a.png": b"\x89PNG\0"}
    assert context.run(files.get_file, "./docs/a b#?%.md", ref="v1&x=y") == "é\n"
    assert github.api.requests[0].query == {"ref": "v1&x=y"}
    assert len(context.run(files.get_file, "big.txt")) == 2**20 + 1
    with pytest.raises(InputError, match="not UTF-8"):
        context.run(files.get_file, "a.png")
    with pytest.raises(InputError, match="a folder"):
        context.run(files.get_file, "docs")


def test_protected_files_are_neither_read_nor_listed(github, context):
    github.files = {".env": b"KEY=1", "keys/id_rsa": b"key", "a.md": b"a"}
    github.links = {"notes.txt": ".env"}
    for path in (".env", "keys/id_rsa", "./.env/", "notes.txt"):
        with pytest.raises(InputError, match="protected"):
            context.run(files.get_file, path)
    assert [entry["path"] for entry in context.run(files.list_files)] == ["a.md", "keys"]


def test_an_argument_cannot_leave_its_place_in_the_path(github, context):
    for tool, argument in ((files.get_file, "../../other/x"), (actions.list_runs, ".."), (files.list_files, "a\\..")):
        with pytest.raises(InputError, match="cannot be part of an address"):
            context.run(tool, argument)
    with pytest.raises(RunError, match="404"):
        context.run(actions.list_runs, "a/b?c#d")
    assert [asked.path.partition("widgets/")[2] for asked in github.api.requests] == [
        "actions/workflows/a%2Fb%3Fc%23d/runs"
    ]


def test_a_failed_run_leads_to_the_last_good_one_and_both_logs(github, context):
    stamp = "2026-05-02T10:00:00.1234567Z"
    github.add_run("2026-04-30T09:00:00Z", {"test": ("success", "older")})
    good = github.add_run("2026-05-01T09:00:00Z", {"test": ("success", "3 passed\n"), "lint": ("success", "clean\n")})
    github.add_run("2026-05-01T10:00:00Z", {"test": ("success", "other")}, workflow_id=8)
    log = f"\ufeff{stamp} setting up\r\n{stamp} \x1b[31m1 failed\x1b[0m\r\n"
    github.add_run("2026-05-02T09:00:00Z", {"test": ("failure", log), "lint": ("success", ""), "x": ("skipped", None)})
    github.add_run("2026-05-03T09:00:00Z", {"test": ("success", "later")})

    [failed] = context.run(actions.list_runs, "ci.yml", status="failure", count=1)
    [last] = context.run(actions.list_runs, failed["workflow_id"], None, "success", failed["created_at"], 1)

    assert last == context.run(actions.get_run, good["id"])
    assert context.run(actions.get_run_logs, failed["id"]) == "Job test (failure):\nsetting up\n1 failed\n"
    assert context.run(actions.get_run_logs, last["id"], ["test"]) == "Job test (success):\n3 passed\n"
    assert "clean" in context.run(actions.get_run_logs, last["id"])
    job = context.run(actions.list_jobs, failed["id"])[0]
    assert job["failed_steps"] == ["Run test"]
    assert context.run(actions.get_job_log, job["id"], tail=1) == "[1 earlier lines left out]\n1 failed\n"
    assert context.run(actions.list_workflows)[0]["name"] == "CI"
    assert {asked.headers["Authorization"] for asked in github.storage.requests} == {None}


def test_a_time_that_is_not_one_is_refused(context):
    with pytest.raises(InputError, match="ISO 8601"):
        context.run(actions.list_runs, before="yesterday")


def test_neither_a_redirect_nor_a_next_page_leads_to_another_host(github, context):
    github.api.queued = [
        redirect(github.storage.url),
        Answer([], headers={"Link": f'<{github.storage.url}>; rel="next"'}),
    ]
    for cause in ("redirect was not followed", "another host"):
        with pytest.raises(RunError, match=cause):
            context.run(issues.list_issues)
    assert not github.storage.requests


def test_a_renamed_repository_is_followed(github, context):
    github.add_issue("Moved")
    github.api.queued = [redirect("/api/v3/repos/acme/widgets/issues/1", 301)]
    assert context.run(issues.get_issue, 1)["title"] == "Moved"
    assert github.api.requests[1].headers["Authorization"] == f"Bearer {TOKEN}"


def test_a_short_rate_limit_is_waited_out(github, context):
    github.api.queued = [
        Answer({"message": "You have exceeded a secondary rate limit."}, 403, {"Retry-After": 0}),
        Answer({}, 429, {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": 1}),
    ]
    assert context.run(issues.list_issues) == []
    assert len(context.notes) == 2


def test_a_long_rate_limit_is_reported_at_once(github, context):
    spent = {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": int(time.time()) + 1800}
    github.api.queued = [Answer({"message": "API rate limit exceeded"}, 403, spent)]
    with pytest.raises(RunError, match=r"lifts in (29|30) min"):
        context.run(issues.list_issues)
    assert len(github.api.requests) == 1


@pytest.mark.parametrize(
    ("answers", "cause"),
    [
        ([Answer({"message": f"Bad credentials {TOKEN}"}, 401)], r"Bad credentials \[redacted\]\n  check GITHUB_TOKEN"),
        ([Answer({}, 403, {"X-Accepted-GitHub-Permissions": "issues=read"})], "GITHUB_TOKEN needs issues=read"),
        ([Answer("<html>")], "not GitHub's JSON"),
        ([Answer("", 502, {"Retry-After": 0})] * 3, "502"),
    ],
)
def test_a_fault_names_its_cause(github, context, answers, cause):
    github.api.queued = list(answers)
    with pytest.raises(RunError, match=cause):
        context.run(issues.list_issues)


def test_the_users_token_does_not_go_to_an_endpoint_from_the_workspace(github, tmp_path):
    (tmp_path / ".env").write_text(f"GITHUB_API_URL={github.environ.pop('GITHUB_API_URL')}\n")
    with pytest.raises(InputError, match="not approved"):
        Context(tmp_path, github.environ).run(issues.list_issues)
    assert not github.api.requests


@pytest.mark.parametrize(
    "url",
    [
        "https://github.com/acme/wid.gets",
        "https://user:secret@github.com/acme/wid.gets.git/",
        "git@github.com:acme/wid.gets.git",
        "ssh://git@github.com:22/acme/wid.gets.git",
    ],
)
def test_a_remote_is_read_in_each_of_its_forms(url):
    assert parse_remote(url) == ("github.com", "acme/wid.gets")


def test_the_repository_comes_from_a_remote_that_is_on_github(tmp_path):
    def repository(**environ):
        context = Context(tmp_path, environ)
        return find_repository(context.workspace, context.settings)

    with pytest.raises(InputError, match="no GitHub remote"):
        repository()
    with pytest.raises(InputError, match="must be owner/name"):
        repository(GITHUB_REPOSITORY="acme/..")
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    subprocess.run(["git", "remote", "add", "origin", "git@github.com-work:acme/widgets.git"], cwd=tmp_path, check=True)
    assert repository() == "acme/widgets"
    subprocess.run(["git", "remote", "set-url", "origin", "https://git.example/a/b"], cwd=tmp_path, check=True)
    with pytest.raises(InputError, match=r"not on github\.com"):
        repository()
    assert repository(GITHUB_API_URL="https://git.example/api/v3") == "a/b"
