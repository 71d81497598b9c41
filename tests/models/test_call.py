import asyncio
import copy
import subprocess
import sys
from pathlib import Path

import pytest

from promptc.errors import InputError, RunError
from promptc.models.call import complete
from promptc.models.runtime import load_litellm
from promptc.request import Request, ToolSchema, Usage
from promptc.settings import Settings
from tests.support.model_server import KEY

SUM = ToolSchema("sum", "Add", {"type": "object", "properties": {"a": {"type": "number"}}})
either_way = pytest.mark.parametrize("on_text", [None, len], ids=["whole", "streamed"])


@either_way
def test_an_answer_comes_with_its_usage_and_cost(ask, server, on_text):
    reply = ask(on_text=on_text)
    assert (reply.text, reply.finish_reason) == ("Hello", "stop")
    assert reply.usage == Usage(10, 5, pytest.approx(10 * 2.5e-6 + 5 * 1e-5), 1)
    assert bool(server.requests[0].get("stream")) == bool(on_text)


def test_cached_tokens_cost_less(ask, server):
    usage = {"prompt_tokens": 100, "completion_tokens": 0, "prompt_tokens_details": {"cached_tokens": 80}}
    server.replies = [{"text": "Hi", "usage": usage}]
    assert ask().usage.cost == pytest.approx(20 * 2.5e-6 + 80 * 1.25e-6)


def test_an_unlisted_model_has_no_price(ask):
    assert ask("openai:my-own").usage == Usage(10, 5, None, 1)


@either_way
def test_usage_is_counted_when_the_server_reports_none(ask, server, on_text):
    server.replies = [{"text": "one two three", "usage": None}]
    usage = ask(on_text=on_text).usage
    assert usage.output_tokens == 3 and usage.cost > 0


def test_the_tokenizer_that_litellm_hands_to_providers_works():
    assert len(load_litellm().main._get_encoding().encode("one two")) == 2


def test_a_stream_arrives_in_pieces_however_alike(ask, server):
    server.replies, pieces = ["la" + " lala" * 150], []
    assert ask(on_text=pieces.append).text == "".join(pieces) == server.replies[0]
    assert len(pieces) == 151


@either_way
def test_parallel_tool_calls_keep_their_arguments_as_written(ask, server, on_text):
    server.replies = [{"calls": [{"call": "sum", "with": {"a": 1}}, {"call": "sum", "with": '{"a": '}]}]
    reply = ask(tools=(SUM,), on_text=on_text)
    assert [(call.name, call.arguments) for call in reply.tool_calls] == [("sum", '{"a": 1}'), ("sum", '{"a": ')]
    assert reply.finish_reason == "tool_calls"


@either_way
@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ({"text": "1, 2,", "finish": "length"}, "maxTokens"),
        ({"call": "sum", "finish": "length"}, "maxTokens"),
        ({"text": "1, 2,", "finish": "content_filter"}, "content_filter"),
        ({"text": "1, 2,", "finish": "error"}, "failed partway"),
        ({"text": "1, 2,", "cut": True}, "cut short"),
        ({"text": "1, 2,", "cut": "connection"}, "cut short"),
        ({"refusal": "I will not."}, "refused to answer: I will not."),
    ],
)
def test_an_answer_that_is_not_whole_is_a_failure(ask, server, on_text, reply, cause):
    server.replies = [reply, "Hello"]
    with pytest.raises(RunError, match=cause):
        ask(on_text=on_text)
    assert len(server.requests) == 1


@pytest.mark.parametrize("body", [{"id": "a", "choices": []}, {"id": "a"}])
def test_no_choices_is_a_failure(ask, server, body):
    server.replies = [{"body": body}]
    with pytest.raises(RunError, match="no choices"):
        ask()


@either_way
def test_a_web_page_is_no_answer(ask, server, on_text):
    server.replies = [{"body": b"<html>Sign in</html>", "type": "text/html"}]
    with pytest.raises(RunError, match="cut short"):
        ask(on_text=on_text)


@either_way
def test_rate_limits_and_server_errors_are_retried(ask, server, on_text):
    server.replies, notes, throttles = [{"status": 429}, {"status": 500}, "Hello"], [], []
    assert ask(on_text=on_text, on_note=notes.append, on_throttle=lambda: throttles.append(1)).text == "Hello"
    assert (len(server.requests), len(notes), len(throttles)) == (3, 2, 1)


def test_retries_are_bounded_by_the_configuration(ask, server, tmp_path):
    (tmp_path / "promptc.yaml").write_text("retries: 2")
    server.replies = [{"status": 503, "text": "busy"}]
    with pytest.raises(RunError, match=r"HTTP 503: busy\s+gave up after 3 attempts"):
        ask()
    assert len(server.requests) == 3


@pytest.mark.parametrize("headers", [{"Retry-After": "7"}, {"retry-after-ms": "7000"}])
def test_the_wait_is_the_one_that_the_server_asks_for(ask, server, monkeypatch, headers):
    waits, sleep = [], asyncio.sleep
    monkeypatch.setattr(asyncio, "sleep", lambda seconds: waits.append(seconds) or sleep(0))
    server.replies = [{"status": 429, "headers": headers}, "Hello"]
    ask()
    assert 7 <= max(waits) <= 8.75


@pytest.mark.parametrize("wait", ["3600", "Fri, 01 Jan 2100 00:00:00 GMT"])
def test_a_very_long_wait_is_reported_instead(ask, server, wait):
    server.replies = [{"status": 429, "headers": {"Retry-After": wait}}]
    with pytest.raises(RunError, match="asks for a wait"):
        ask()


@pytest.mark.parametrize(
    "reply", [{"status": 400}, {"status": 429, "body": {"error": {"message": "No", "code": "insufficient_quota"}}}]
)
def test_a_fault_that_will_not_pass_is_not_retried(ask, server, reply):
    server.replies = [reply]
    with pytest.raises(RunError, match=f"HTTP {reply['status']}"):
        ask()
    assert len(server.requests) == 1


def test_a_server_that_is_down_is_named(ask, server):
    server.shutdown()
    server.server_close()
    with pytest.raises(RunError, match=rf"(?s)cannot reach 127.0.0.1:{server.server_port}.*4 attempts"):
        ask()


@either_way
def test_a_silent_server_times_out(ask, server, tmp_path, on_text):
    (tmp_path / "promptc.yaml").write_text("timeout: 0.2")
    server.replies = [{"text": "late", "delay": 60}]
    with pytest.raises(RunError, match="timed out"):
        ask(on_text=on_text)


@pytest.mark.parametrize("status", [400, 401, 403])
def test_no_error_holds_the_key_and_nothing_is_printed(ask, server, capfd, status):
    server.replies = [{"status": status, "text": f"Incorrect API key: {KEY}"}]
    with pytest.raises(RunError) as caught:
        ask()
    assert KEY not in str(caught.value) and caught.value.__context__ is None
    assert ("OPENAI_API_KEY" in str(caught.value)) == (status != 400)
    assert len(server.requests) == 1 and capfd.readouterr() == ("", "")


def test_a_fault_of_the_receiver_is_not_blamed_on_the_model(ask):
    def closed(_):
        raise BrokenPipeError

    with pytest.raises(BrokenPipeError):
        ask(on_text=closed)


def test_tools_go_through_the_prompt_when_asked(ask, server):
    server.replies, shown = ['Adding.<tool_call>{"name": "sum", "arguments": {"a": 1}}</tool_call>'], []
    reply = ask(tools=(SUM,), prompted_tools=True, on_text=shown.append)
    assert [(call.name, call.arguments) for call in reply.tool_calls] == [("sum", '{"a": 1}')]
    assert shown == ["Adding."] and "tools" not in server.requests[0]


def test_the_request_is_left_as_it_was(ask):
    messages = [{"role": "user", "content": [{"type": "text", "text": "Hi", "cache_control": {"type": "ephemeral"}}]}]
    before = copy.deepcopy(messages)
    ask(messages=messages)
    assert messages == before


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        ("github:gpt-4o", "GitHub Models closed"),
        ("opnai:gpt-4o", "did you mean 'openai'"),
        ("anthropic:claude-haiku-4-5", "ANTHROPIC_API_KEY is not set"),
        ("azure:gpt-4o", "AZURE_OPENAI_ENDPOINT"),
        ("guard", "PROMPTC_MODEL_GUARD"),
        ("openai:${env:UNSET_MODEL}", "UNSET_MODEL is not set"),
        ("local:other", "unknown embedded model"),
    ],
)
def test_a_model_that_cannot_be_used_says_why(ask, model, cause):
    with pytest.raises(InputError, match=cause):
        ask(model)


def test_many_calls_at_once_share_connections_and_keep_their_answers(server, tmp_path):
    server.replies, settings = [{"echo": True}], Settings.load(tmp_path, server.environ)

    async def twice(text):
        request = Request("large", [{"role": "user", "content": text}])
        return [(await complete(request, settings)).text for _ in range(2)]

    async def together():
        return await asyncio.gather(*(twice(str(n)) for n in range(64)))

    assert asyncio.run(together()) == [[str(n)] * 2 for n in range(64)]
    assert len(server.connections) <= 64


def test_a_process_that_runs_several_loops_ends_in_silence(server, tmp_path):
    script = f"""
import asyncio, pathlib
from promptc.models.call import complete
from promptc.models.runtime import load_litellm
from promptc.request import Request
from promptc.settings import Settings
settings = Settings.load(pathlib.Path({str(tmp_path)!r}), {server.environ!r})
for api, on_text in ("chat", None), ("chat", len), ("embedding", None):
    request = Request("large", [{{"role": "user", "content": "Hi"}}], api=api)
    print(asyncio.run(complete(request, settings, on_text=on_text)).usage.calls)
"""
    command = [sys.executable, "-W", "error::ResourceWarning", "-c", script]
    done = subprocess.run(command, capture_output=True, text=True, cwd=Path(__file__).parents[2], check=False)
    assert (done.stdout.split(), done.stderr) == (["1"] * 3, "")


def test_an_error_that_the_caller_is_handling_is_not_taken_for_the_cause(ask, server):
    server.replies = [{"status": 500}, "Hello"]
    try:
        raise InputError("earlier")
    except InputError:
        assert ask().text == "Hello"
