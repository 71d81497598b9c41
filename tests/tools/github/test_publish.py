import asyncio
import json
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from promptc.answers.annotations import read_annotations
from promptc.errors import InputError, RunError
from promptc.tools.github.publish import find_pull_request, publish
from promptc.tools.github.sections import LONGEST_BODY, Section
from tests.support.github_server import TOKEN, person
from tests.support.loopback import Answer
from tests.support.tool_context import Context

PATCH = "@@ -1,2 +1,3 @@\n line 1\n-old\n+line 2\n+line 3\n@@ -19,1 +20,2 @@\n line 20\n+line 21"


@pytest.fixture
def pull(github, tmp_path):
    (tmp_path / "a.py").write_text("".join(f"line {number}\n" for number in range(1, 30)))
    github.environ["GITHUB_REF"] = "refs/pull/1/merge"
    return github.add_pull("fix", patches={"a.py": PATCH})


@pytest.fixture
def send(github, pull, tmp_path):
    def send(text, *where, spec_id="review"):
        context = Context(tmp_path, github.environ)
        flags = {name: name in where for name in ("comment", "description", "reviews")}
        places = {"workspace": context.workspace, "settings": context.settings, "on_note": context.note}
        asyncio.run(publish(spec_id=spec_id, text=text, annotations=read_annotations(text), **flags, **places))

    return send


def shown(comment):
    return "\n".join(line for line in comment["body"].splitlines() if line and not line.startswith("<!--"))


def test_a_rerun_updates_its_own_comment_however_far_down_it_is(github, send):
    for _ in range(120):
        github.add_comment(1, "Chat", person("reader"))
    send("First", "comment")
    send("Other", "comment", spec_id="spellcheck")
    github.comments[120]["body"] += "\nA maintainer's note"
    send("Second", "comment")
    assert [shown(comment) for comment in github.comments[120:]] == ["Second\nA maintainer's note", "Other"]


@pytest.mark.parametrize("user", [None, person("owner")])
def test_a_comment_in_which_someone_pasted_or_quoted_the_markers_is_left_alone(github, send, user):
    github.user = user or github.user
    pasted = Section("review").put("", "Mine")
    quoted = "> " + pasted.replace("\n", "\n> ")
    github.add_comment(1, pasted, person("reader"))
    github.add_comment(1, quoted, github.user)
    send("First", "comment")
    send("Second", "comment")
    assert [comment["body"] for comment in github.comments] == [pasted, quoted, Section("review").put("", "Second")]


def test_a_description_keeps_what_people_wrote_around_it(pull, send):
    pull["body"] = "Before"
    send("First", "description")
    pull["body"] = pull["body"].replace("\n", "\r\n") + "\r\nAfter"
    send("Second", "description")
    assert shown(pull) == "Before\nSecond\nAfter"


def test_text_after_a_section_whose_end_was_deleted_survives(pull, send):
    pull["body"] = "<!-- promptc:begin review -->\nOld\nWritten by a person"
    send("First", "description")
    send("Second", "description")
    assert shown(pull) == "Old\nWritten by a person\nSecond"


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from(["<!-- promptc:end a -->", "<!-- promptc:begin b -->", "\n", "\r", "<", "```", "x"])))
def test_no_answer_can_forge_or_close_a_marker(pieces):
    section = Section("a")
    body = section.put("Before", "".join(pieces)) + "\nAfter"
    assert body.count("<!-- promptc:") == 2
    assert section.put(body, "Next") == section.put("Before", "Next") + "\nAfter"


def test_a_long_answer_is_cut_and_its_fence_closed(pull, send):
    pull["body"] = "Before"
    send("````\n" + "code\n" * 20_000 + "````", "description")
    assert len(pull["body"]) == LONGEST_BODY
    assert shown(pull).endswith("\n````\n*Cut to fit GitHub's limit.*")


def test_a_key_in_the_answer_is_not_published(github, send):
    send(f"Found {TOKEN}\n::error file=a.py,line=2::Holds {TOKEN}", "comment", "reviews", "description")
    assert len(github.writes) == 3
    assert not any(TOKEN.encode() in asked.body for asked in github.writes)


def test_findings_go_on_their_lines_or_else_into_the_summary(github, send):
    findings = [
        "::error file=a.py,line=2,endLine=3::Range",
        "::warning file=a.py,line=20::One",
        "::notice file=a.py,line=20::Two",
        "::notice file=a.py,line=1,endLine=21::Across hunks",
        "::error file=a.py,line=10::Unchanged line",
        "::error file=b.py,line=1::Unchanged file",
        "::warning::No place",
    ]
    send("\n".join(["Overall fine.", *findings]), "comment", "reviews")
    assert [(one.get("start_line"), one["line"], shown(one)) for one in github.review_comments] == [
        (2, 3, "**error**: Range"),
        (None, 20, "**warning**: One\n**notice**: Two"),
        (None, 1, "**notice**: Across hunks"),
    ]
    assert shown(github.comments[0]).splitlines() == [
        "Overall fine.",
        "- **error** `a.py:10`: Unchanged line",
        "- **error** `b.py:1`: Unchanged file",
        "- **warning**: No place",
    ]


def test_a_rerun_updates_findings_and_removes_only_those_that_nobody_touched(github, send):
    first = "\n".join(f"::error file=a.py,line={line}::At {line}" for line in (1, 2, 3, 10, 20))
    send(first, "reviews")
    writes = len(github.writes)
    send(first, "reviews")
    assert len(github.writes) == writes
    github.add_comment(1, "No.", person("author"), path="a.py", line=2, in_reply_to_id=github.review_comments[1]["id"])
    github.review_comments[3]["body"] += "\nAgreed."
    send("::error file=a.py,line=1::Reworded", "reviews")
    assert [shown(one) for one in github.review_comments] == [
        "**error**: Reworded",
        "**error**: At 2",
        "**error**: At 20\nAgreed.",
        "No.",
    ]
    assert [shown(one) for one in github.comments] == ["The findings are on the lines of the diff."]


def test_a_finding_is_not_pinned_to_a_line_that_reads_differently_on_github(github, send, tmp_path):
    (tmp_path / "a.py").write_text("not pushed\nline 1\nline 2\n")
    send("::error file=a.py,line=2::Moved", "reviews")
    assert not github.review_comments
    assert "Moved" in github.comments[0]["body"]


def test_findings_that_github_refuses_go_into_the_summary(github, send):
    answer = github.api.answer
    github.api.answer = lambda asked: Answer({}, 422) if asked.path.endswith("/reviews") else answer(asked)
    send("::error file=a.py,line=2::Kept", "reviews")
    assert "Kept" in github.comments[0]["body"]


def test_a_write_is_not_repeated_after_a_server_error(github, send):
    answer = github.api.answer
    github.api.answer = lambda asked: Answer({}, 502, {"Retry-After": 0}) if asked.method == "POST" else answer(asked)
    with pytest.raises(RunError, match="502"):
        send("Once", "comment")
    assert len(github.writes) == 1


def test_an_empty_answer_posts_nothing(github, send):
    send("\n", "comment", "description", "reviews")
    assert not github.writes


def find(tmp_path, environ):
    context = Context(tmp_path, environ)
    return asyncio.run(find_pull_request(context.workspace, context.settings))


@pytest.mark.parametrize("event", [{"pull_request": {"number": 2}}, {"issue": {"number": 2, "pull_request": {}}}])
def test_the_pull_request_is_the_one_in_the_workflows_event(github, pull, tmp_path, event):
    github.add_pull("other")
    (tmp_path / "event.json").write_text(json.dumps(event))
    assert find(tmp_path, github.environ | {"GITHUB_EVENT_PATH": str(tmp_path / "event.json")}) == 2


def test_outside_a_workflow_the_pull_request_is_the_one_from_the_branch(github, tmp_path):
    subprocess.run(["git", "init", "-q", "-b", "feature/x"], cwd=tmp_path, check=True)
    github.add_pull("other")
    with pytest.raises(InputError, match="no open pull request from the branch 'feature/x'"):
        find(tmp_path, github.environ)
    github.add_pull("feature/x")
    assert find(tmp_path, github.environ) == 2
    with pytest.raises(InputError, match="needs GITHUB_TOKEN"):
        find(tmp_path, github.environ | {"GITHUB_TOKEN": ""})
