"""Against a loopback server that follows OpenAI's documentation of its files and batches API."""

import json
from email.parser import BytesParser

import pytest

from promptc.models import provider_batch
from tests.support.loopback import Answer, Loopback

RUN = "batch b rows.csv --out out.jsonl --provider-batch"
SPEC = "system: []\nprompt: 'Visit {{ city }}'\n"
KEY = "key-of-the-batch-server"
WAITING = 75


class Provider:
    def __init__(self):
        self.files, self.batches = {}, {}
        self.loses_answer = False
        self.downloads = []

    def __call__(self, asked):
        if asked.headers["Authorization"] != f"Bearer {KEY}":
            return Answer({"error": {"message": "Incorrect API key provided: wro***key"}}, 401)
        match asked.method, *asked.path.split("/")[2:]:
            case "POST", "files":
                head = f"Content-Type: {asked.headers['Content-Type']}\r\n\r\n".encode()
                parts = BytesParser().parsebytes(head + asked.body).get_payload()
                form = {part.get_param("name", header="content-disposition"): part for part in parts}
                assert form["purpose"].get_payload() == "batch"
                assert form["file"].get_filename().endswith(".jsonl")
                content = form["file"].get_payload(decode=True)
                described = {"object": "file", "created_at": 1, "filename": "rows.jsonl", "status": "processed"}
                return Answer({"id": self.keep(content), "bytes": len(content), "purpose": "batch", **described})
            case "POST", "batches":
                name = f"batch_{len(self.batches)}"
                self.batches[name] = {"id": name, "object": "batch", "created_at": 1, "status": "validating"}
                self.batches[name] |= asked.json
                return Answer({}, 500) if self.loses_answer else Answer(self.batches[name])
            case "GET", "batches":
                return Answer({"object": "list", "data": list(self.batches.values()), "has_more": False})
            case "GET", "batches", name:
                return Answer(self.batches[name])
            case "GET", "files", name, "content" if name in self.files:
                self.downloads.append(name)
                return Answer(self.files[name])
        return Answer({"error": {"message": "No such object"}}, 404)

    def keep(self, content):
        self.files[name := f"file-{len(self.files)}"] = content
        return name

    def requests(self, number):
        return [json.loads(line) for line in self.files[self.batches[f"batch_{number}"]["input_file_id"]].splitlines()]

    def finish(self, number, status="completed", bad="\0", late="\0", finish="stop"):
        lines = {"output_file_id": [], "error_file_id": []}
        for request in reversed(self.requests(number)):
            text, response, error = request["body"]["messages"][-1]["content"], None, None
            if late in text:
                error = {"code": "batch_expired", "message": "Not run within the completion window."}
            elif bad in text:
                response = {"status_code": 400, "body": {"error": {"message": "Invalid request", "code": None}}}
            else:
                choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": finish}
                usage = {"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 1100}
                response = {"status_code": 200, "body": {"id": "c", "choices": [choice], "usage": usage}}
            line = {"id": "batch_req", "custom_id": request["custom_id"], "response": response, "error": error}
            lines["error_file_id" if late in text or bad in text else "output_file_id"].append(json.dumps(line))
        files = {key: self.keep("\n".join(found).encode()) for key, found in lines.items() if found}
        self.batches[f"batch_{number}"] |= {"status": status, **files}


@pytest.fixture
def provider(folder, monkeypatch):
    folder.write({"b.genai.yaml": SPEC, "rows.csv": "city\nOslo\nRome\nTromsø\n"})
    with Loopback(provider := Provider()) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        yield provider


def field(folder, name):
    return [json.loads(line)[name] for line in folder.read("out.jsonl").splitlines()]


def test_rows_are_submitted_once_and_collected_later_at_half_price(folder, provider, cli):
    cli(RUN, code=WAITING)
    assert "batch_0 is validating" in cli(RUN, code=WAITING).err
    body = {"model": "gpt-4o", "messages": [{"role": "user", "content": "Visit Oslo"}]}
    assert provider.requests(0)[0] == {
        "custom_id": "row-1",
        "method": "POST",
        "url": "/v1/chat/completions",
        "body": body,
    }
    provider.finish(0)
    cli(RUN)
    assert field(folder, "text") == ["Visit Oslo", "Visit Rome", "Visit Tromsø"]
    assert field(folder, "usage")[0]["cost"] == pytest.approx((1000 * 2.5e-6 + 100 * 1e-5) / 2)
    assert len(provider.batches) == len(provider.downloads) == 1


def test_options_are_spelt_as_the_model_needs(folder, provider, cli):
    folder.write({"b.genai.yaml": SPEC + "model: openai:o3\nmaxTokens: 50\nschema: {a: 1}\n"})
    cli(RUN, code=WAITING)
    body = provider.requests(0)[0]["body"]
    assert (body["max_completion_tokens"], body["response_format"]["type"]) == (50, "json_schema")
    provider.finish(0)
    cli(RUN, code=1)
    assert "misses the schema" in field(folder, "error")[0]


def test_failed_and_expired_rows_alone_are_submitted_again(folder, provider, cli):
    cli(RUN, code=WAITING)
    provider.finish(0, "expired", bad="Oslo", late="Tromsø")
    cli(RUN, code=1)
    first, second, third = field(folder, "error")
    assert "HTTP 400" in first and second is None and "batch_expired" in third
    cli(RUN, code=WAITING)
    assert [request["custom_id"] for request in provider.requests(1)] == ["row-1", "row-3"]
    provider.finish(1)
    cli(RUN)
    assert field(folder, "row") == [1, 2, 3]


@pytest.mark.parametrize(("limit", "value"), [("MOST_REQUESTS", 2), ("MOST_BYTES", 400)])
def test_rows_are_split_at_the_limits_of_a_batch(folder, provider, cli, monkeypatch, limit, value):
    monkeypatch.setattr(provider_batch, limit, value)
    cli(RUN, code=WAITING)
    assert [len(provider.requests(number)) for number in (0, 1)] == [2, 1]
    provider.finish(1)
    cli(RUN, code=WAITING)
    provider.finish(0)
    cli(RUN)
    assert field(folder, "row") == [1, 2, 3]


def test_a_batch_that_is_turned_down_gives_its_reason(folder, provider, cli):
    cli(RUN, code=WAITING)
    errors = {"object": "list", "data": [{"code": "token_limit_exceeded", "message": "Enqueued token limit reached"}]}
    provider.batches["batch_0"] |= {"status": "failed", "errors": errors}
    assert "Enqueued token limit" in cli(RUN, code=1).err


def test_results_that_the_provider_has_deleted_fail_their_rows(provider, cli):
    cli(RUN, code=WAITING)
    provider.finish(0)
    provider.files.clear()
    assert "no longer has" in cli(RUN, code=1).err


def test_an_answer_that_was_cut_short_is_an_error(provider, cli):
    cli(RUN, code=WAITING)
    provider.finish(0, finish="length")
    assert "cut short" in cli(RUN, code=1).err


def test_a_batch_whose_confirmation_was_lost_is_not_paid_for_twice(provider, cli):
    provider.loses_answer = True
    cli(RUN, code=3)
    provider.finish(0)
    cli(RUN)
    assert len(provider.batches) == 1


def test_submitted_rows_are_not_also_run_directly(provider, cli):
    cli(RUN, code=WAITING)
    assert "--provider-batch" in cli(RUN.removesuffix("--provider-batch"), code=2).err


def test_skipped_rows_are_not_submitted(folder, provider, cli):
    folder.write({"b.genai.yaml": SPEC + "if: city == 'Rome'\n"})
    cli(RUN, code=WAITING)
    assert len(provider.requests(0)) == 1
    provider.finish(0)
    cli(RUN)
    assert field(folder, "finishReason") == ["skipped", "stop", "skipped"]


@pytest.mark.parametrize(
    ("more", "options", "code", "message"),
    [
        ("tools: math_eval", "", 2, "one call"),
        ("model: ollama:phi", "", 2, "only the chat API of openai:"),
        ("", "--max-cost 1", 2, "maxTokens"),
        ("maxTokens: 1000", "--max-cost 0.01", 3, "nothing was submitted"),
    ],
)
def test_what_a_provider_cannot_do_is_refused_before_any_upload(folder, provider, cli, more, options, code, message):
    folder.write({"b.genai.yaml": SPEC + more})
    assert message in cli(f"{RUN} {options}", code=code).err
    assert not provider.files


def test_a_refused_key_is_named_and_not_quoted(provider, cli, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "wrong-key")
    said = cli(RUN, code=3).err
    assert "OPENAI_API_KEY" in said
    assert "wro" not in said
