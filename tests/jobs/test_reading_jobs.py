"""investigate, label-issues, summarize-many, ask, websearch and extract."""

import json
import re

import pytest

from tests.support.loopback import Answer, Loopback
from tests.support.sample_files import pdf


def test_investigate_compares_the_failed_job_with_the_last_good_run_before_it(github, model, cli, sent):
    github.add_run("2026-01-01T00:00:00Z", {"test": ("success", "too old")})
    github.add_run("2026-01-02T00:00:00Z", {"test": ("success", "lib 1.0 passed"), "lint": ("success", "tidy")})
    github.add_run("2026-01-03T00:00:00Z", {"test": ("success", "other workflow")}, workflow_id=8)
    github.add_run("2026-01-04T00:00:00Z", {"test": ("failure", "lib 2.0 broke"), "lint": ("success", "tidy")})
    github.add_run("2026-01-05T00:00:00Z", {"test": ("success", "too new")})
    model.replies = ["Cause: lib 2.0"]
    assert cli("run investigate").out == "Cause: lib 2.0\n"
    assert re.search("(?s)LAST_GOOD_LOG:.*lib 1.0 passed.*FAILED_LOG:.*lib 2.0 broke", sent()[0])
    assert not re.search("too old|too new|tidy|other workflow", sent()[0])


def test_investigate_needs_the_failed_log_but_not_the_good_one(github, model, cli, sent):
    github.add_run("2026-01-01T00:00:00Z", {"test": ("success", None)})
    github.add_run("2026-01-02T00:00:00Z", {"test": ("failure", "lib 2.0 broke")})
    assert "the log of the good job test was left out" in cli("run investigate").err
    assert "lib 2.0 broke" in sent()[0]
    github.add_run("2026-01-03T00:00:00Z", {"test": ("failure", None)})
    assert "404" in cli("run investigate", code=3).err


def test_investigate_takes_a_run_and_needs_no_good_one(github, model, cli, sent):
    assert "no workflow run has failed" in cli("run investigate").err
    run = github.add_run("2026-01-01T00:00:00Z", {"test": ("failure", "first fault")})
    github.add_run("2026-01-02T00:00:00Z", {"test": ("failure", "second fault")})
    cli(f"run investigate --var run={run['id']}")
    [request] = sent()
    assert "first fault" in request
    assert "LAST_GOOD_LOG" not in request


@pytest.mark.parametrize("labels", ["crash, good idea,", '["crash", "good idea"]'])
def test_label_issues_allows_only_the_given_labels_and_writes_nothing(github, model, cli, labels):
    github.add_issue("It fails")
    github.add_pull("branch")
    model.replies = ['{"labels": ["invented"]}', '{"labels": ["crash", "crash"]}']
    done = cli("run label-issues --var", f"labels={labels}")
    assert done.json == [{"number": 1, "title": "It fails", "labels": ["crash"]}]
    schema = model.requests[0]["response_format"]["json_schema"]["schema"]
    assert schema["properties"]["labels"]["items"]["enum"] == ["crash", "good idea"]
    assert github.writes == []


def test_label_issues_without_issues_is_skipped(github, model, cli):
    assert "no open issues" in cli("run label-issues").err


def test_summarize_many_reaches_every_document_through_the_rounds(repo, model, cli, sent, small_window):
    repo.commit({f"d{n}.md": f"fact{n}" for n in range(40)} | {"e.md": "", "r.pdf": pdf("fact40"), "c.py": "fact99"})

    def keep_facts(request):
        return " ".join(re.findall(r"fact\d+", request["messages"][-1]["content"])) + " and so on" * 10

    model.replies = keep_facts
    done = cli("run summarize-many")
    assert set(re.findall(r"fact(\d+)", done.out)) == {str(n) for n in range(41)}
    assert any(text.startswith("PART") for text in sent())
    assert "FILE" not in model.requests[0]["messages"][0]["content"]


def test_ask_reads_the_best_passages_and_cites_them(repo, model, cli, sent):
    repo.commit({"docs/a.md": "The port is 8421.", "docs/b.md": "Cats sleep.", "app.py": "port = 1"})
    model.replies = ["It is 8421."]
    assert cli("run ask --var 'question=Which port?'").out == "It is 8421.\n\nPassages read:\n- docs/a.md:1-1\n"
    assert "Cats" not in sent()[0]
    assert "- app.py:1-1" in cli("run ask app.py --var 'question=Which port?'").out


def test_websearch_shows_the_model_pages_and_files_and_the_service_only_the_question(
    repo, model, cli, sent, monkeypatch
):
    repo.commit({"plan.md": "We fly in May."})
    page = {"title": "Rain", "url": "https://site.test/rain", "content": "May is dry."}
    with Loopback(lambda asked: Answer({"results": [page]})) as search:
        monkeypatch.setenv("SEARXNG_API_BASE", search.url)
        cli("run websearch plan.md --var 'question=Will it rain?'")
    assert [asked.query["q"] for asked in search.requests] == ["Will it rain?"]
    assert all(text in sent()[0] for text in ("https://site.test/rain", "May is dry.", "We fly in May."))


@pytest.mark.parametrize("schema", ["total.json", "example.yaml", '{"total": 1}'])
def test_extract_gives_each_pdfs_data_under_the_given_schema(repo, model, cli, schema):
    whole = {"type": "object", "properties": {"total": {"type": "number"}}, "required": ["total"]}
    repo.commit({"a.pdf": pdf("Total 12"), "b.pdf": pdf("Total 34"), "total.json": "\ufeff" + json.dumps(whole)})
    repo.write({"example.yaml": "total: 1\n"})
    model.replies = lambda request: '{"total": ' + re.search(r"Total (\d+)", str(request))[1] + "}"
    done = cli("run extract --var", f"schema={schema}")
    assert done.json == [{"file": "a.pdf", "data": {"total": 12}}, {"file": "b.pdf", "data": {"total": 34}}]
    assert model.requests[0]["response_format"]["json_schema"]["schema"]["required"] == ["total"]


def test_extract_names_a_scanned_pdf_and_gives_the_rest(repo, model, cli):
    repo.commit({"a.pdf": pdf(""), "b.pdf": pdf("Total 34")})
    model.replies = ['{"total": 34}']
    done = cli("""run extract --var 'schema={"total": 1}'""", code=3)
    assert done.json == [{"file": "b.pdf", "data": {"total": 34}}]
    assert "a.pdf" in done.err


@pytest.mark.parametrize(
    ("schema", "cause"),
    [("absent.json", "absent.json"), ("totals", "neither a JSON Schema"), ("bad.json", "not valid JSON Schema")],
)
def test_extract_refuses_a_bad_schema_before_any_call(repo, model, cli, schema, cause):
    repo.commit({"a.pdf": pdf("Total 12"), "bad.json": '{"type": "object", "required": 1}'})
    assert cause in cli(f"run extract --var schema={schema}", code=2).err
    assert model.requests == []
