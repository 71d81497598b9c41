"""What each provider receives, on servers that answer in its own format."""

import json

import pytest

from promptc.errors import InputError, RunError
from promptc.request import Connection, ToolSchema
from tests.support.model_server import KEY, embed, event_stream

SUM = ToolSchema("sum", "Add", {"type": "object", "properties": {"a": {"type": "number"}}})
CITY = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
HI = [{"role": "user", "content": "Hi"}]
BRIEF = [{"role": "system", "content": "Be brief."}, *HI]
MARKED = [{"role": "user", "content": [{"type": "text", "text": "Hi", "cache_control": {"type": "ephemeral"}}]}]

CLAUDE = {
    **{"id": "m", "type": "message", "role": "assistant", "model": "claude-haiku-4-5", "stop_reason": "end_turn"},
    **{"content": [{"type": "text", "text": "Hello"}], "usage": {"input_tokens": 10, "output_tokens": 5}},
}
CLAUDE_EVENTS = [
    {"type": "message_start", "message": {**CLAUDE, "content": [], "stop_reason": None}},
    {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
    {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": "Hello"}},
    {"type": "content_block_stop", "index": 0},
    {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": {"output_tokens": 5}},
    {"type": "message_stop"},
]
GEMINI_TEXT = {"content": {"role": "model", "parts": [{"text": "Hello"}]}}
GEMINI = {
    "candidates": [{**GEMINI_TEXT, "finishReason": "STOP"}],
    "usageMetadata": {"promptTokenCount": 10, "candidatesTokenCount": 5, "totalTokenCount": 15},
}
OLLAMA_TEXT = {"model": "own", "created_at": "2025-01-01T00:00:00Z", "done": False}
OLLAMA_TEXT["message"] = {"role": "assistant", "content": "Hello"}
OLLAMA = {**OLLAMA_TEXT, "done": True, "done_reason": "stop", "prompt_eval_count": 10, "eval_count": 5}
ITEM = {"type": "message", "id": "m", "role": "assistant", "status": "completed"}
RESPONSE = {
    **{"id": "r", "object": "response", "created_at": 1, "status": "completed", "model": "gpt-4o"},
    "output": [{**ITEM, "content": [{"type": "output_text", "text": "Hello", "annotations": []}]}],
    "usage": {"input_tokens": 10, "output_tokens": 5, "total_tokens": 15},
}
DELTA = {"type": "response.output_text.delta", "item_id": "m", "output_index": 0, "content_index": 0, "delta": "Hello"}


def lines(*events):
    return {"type": "application/x-ndjson", "body": "".join(json.dumps(event) + "\n" for event in events).encode()}


# The model, then a whole answer, a stream, and a stream that breaks off.
DIALECTS = {
    "openai": ("openai:gpt-4o", "Hello", "Hello", {"text": "Hello", "cut": True}),
    "azure": ("azure:mine", "Hello", "Hello", {"text": "Hello", "cut": True}),
    "azure_ai": ("azure_ai:Phi-4", "Hello", "Hello", {"text": "Hello", "cut": True}),
    "lmstudio": ("lmstudio:own", "Hello", "Hello", {"text": "Hello", "cut": True}),
    "together": ("together_ai/own/model", "Hello", "Hello", {"text": "Hello", "cut": True}),
    "anthropic": (
        "anthropic:claude-haiku-4-5",
        {"body": CLAUDE},
        event_stream(CLAUDE_EVENTS),
        event_stream(CLAUDE_EVENTS[:3]),
    ),
    "gemini": (
        "google:gemini-2.5-flash-lite",
        {"body": GEMINI},
        event_stream([GEMINI]),
        event_stream([{"candidates": [GEMINI_TEXT]}]),
    ),
    "ollama": (
        "ollama:own:1b",
        {"body": OLLAMA},
        lines(OLLAMA_TEXT, {**OLLAMA, "message": {"role": "assistant", "content": ""}}),
        lines(OLLAMA_TEXT),
    ),
    "responses": (
        "openai:gpt-4o",
        {"body": RESPONSE},
        event_stream([DELTA, {"type": "response.completed", "response": RESPONSE}]),
        event_stream([DELTA]),
    ),
}
every_dialect = pytest.mark.parametrize("dialect", DIALECTS)


@pytest.fixture
def ask_in(ask, server):
    def ask_in(dialect, messages=HI, reply=None, **fields):
        model, whole, stream, _ = DIALECTS[dialect]
        server.replies = [reply or (stream if fields.get("on_text") else whole)]
        fields.setdefault("connection", Connection(endpoint=server.origin, api_key=KEY))
        fields.setdefault("api", "responses" if dialect == "responses" else "chat")
        return ask(model, messages, **{"env": {}, **fields})

    return ask_in


@every_dialect
@pytest.mark.parametrize("on_text", [None, len])
def test_every_provider_answers(ask_in, server, dialect, on_text):
    reply = ask_in(dialect, on_text=on_text)
    assert (reply.text, reply.usage.input_tokens, reply.usage.output_tokens) == ("Hello", 10, 5)
    assert len(server.requests) == 1 and KEY in str(server.headers) and KEY not in str(server.paths)


@every_dialect
def test_a_stream_that_breaks_off_is_a_failure_everywhere(ask_in, dialect):
    with pytest.raises(RunError, match="cut short"):
        ask_in(dialect, reply=DIALECTS[dialect][3], on_text=len)


@every_dialect
def test_a_server_error_is_tried_four_times_everywhere(ask_in, server, dialect):
    with pytest.raises(RunError, match="HTTP 500"):
        ask_in(dialect, reply={"status": 500})
    assert len(server.requests) == 4


@every_dialect
@pytest.mark.parametrize("kind", ["anonymous", "key"])
def test_no_provider_falls_back_on_the_environment(ask_in, server, start_server, dialect, kind):
    other, env = start_server(), {"AZURE_AD_TOKEN": "ambient-token", "ANTHROPIC_AUTH_TOKEN": "ambient-token"}
    for prefix in ("OPENAI", "AZURE", "AZURE_OPENAI", "AZURE_AI", "ANTHROPIC", "GEMINI", "OLLAMA", "TOGETHERAI"):
        env |= {f"{prefix}_API_KEY": "ambient-key", f"{prefix}_API_BASE": other.url}
    ask_in(dialect, env=env, connection=Connection(kind, server.origin, KEY))
    sent = str([server.headers, server.paths])
    assert "ambient" not in sent and "no-key" not in sent and not other.requests
    assert (KEY in sent) == (kind == "key")


@every_dialect
def test_an_option_is_sent_or_refused_but_never_dropped(ask_in, server, dialect):
    options = {
        **{"temperature": 0.25, "topP": 0.5, "maxTokens": 77, "seed": 7, "stop": ["END"], "topK": 9},
        **{"frequencyPenalty": 0.5, "presencePenalty": 0.5, "reasoningEffort": "low", "toolChoice": "required"},
        **{"parallelToolCalls": False, "responseFormat": {"type": "json_object"}, "extraBody": {"mock_response": "x"}},
    }
    ask_in(dialect, tools=(SUM,))
    dropped = []
    for name, value in options.items():
        try:
            assert ask_in(dialect, tools=(SUM,), options={name: value}).text == "Hello"
        except InputError as error:
            assert name in str(error)
        else:
            dropped += [name] * (server.requests[-1] == server.requests[0])
    assert not dropped


@every_dialect
def test_a_schema_reaches_every_provider(ask_in, server, dialect):
    ask_in(dialect, schema=CITY)
    assert "city" in json.dumps(server.requests[0])


@every_dialect
def test_cache_marks_reach_only_providers_that_take_them(ask_in, server, dialect):
    ask_in(dialect, MARKED)
    assert ("cache_control" in json.dumps(server.requests)) == (dialect == "anthropic")


@pytest.mark.parametrize(
    ("dialect", "body", "cause"),
    [
        ("anthropic", {**CLAUDE, "stop_reason": "max_tokens"}, "maxTokens"),
        ("anthropic", {**CLAUDE, "stop_reason": "refusal"}, "content_filter"),
        ("gemini", {**GEMINI, "candidates": [{**GEMINI_TEXT, "finishReason": "MAX_TOKENS"}]}, "maxTokens"),
        ("gemini", {**GEMINI, "candidates": [{"finishReason": "SAFETY"}]}, "content_filter"),
        ("gemini", {**GEMINI, "candidates": [{"finishReason": "MALFORMED_FUNCTION_CALL"}]}, "MALFORMED"),
        ("gemini", {"promptFeedback": {"blockReason": "SAFETY"}, "usageMetadata": {}}, "content_filter"),
        ("ollama", {**OLLAMA, "done_reason": "length"}, "maxTokens"),
        (
            "responses",
            {**RESPONSE, "status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}},
            "maxTokens",
        ),
        ("responses", {**RESPONSE, "output": [{**ITEM, "content": [{"type": "refusal", "refusal": "No"}]}]}, "refused"),
    ],
)
def test_each_providers_way_to_stop_early_is_a_failure(ask_in, dialect, body, cause):
    with pytest.raises(RunError, match=cause):
        ask_in(dialect, reply={"body": body})


def test_openai_gets_exactly_the_request(ask, server):
    options = {"temperature": 0.5, "maxTokens": 77, "extraBody": {"store": False}}
    ask(messages=BRIEF, options=options, tools=(SUM,), schema=CITY, connection=Connection(organization="org-1"))
    strict = {"name": "answer", "strict": True, "schema": {**CITY, "additionalProperties": False}}
    function = {"name": "sum", "description": "Add", "parameters": SUM.parameters}
    assert server.requests[0] == {
        **{"model": "gpt-4o", "messages": BRIEF, "temperature": 0.5, "max_tokens": 77, "store": False},
        "tools": [{"type": "function", "function": function}],
        "response_format": {"type": "json_schema", "json_schema": strict},
    }
    assert server.paths == ["/v1/chat/completions"]
    assert (server.headers[0]["authorization"], server.headers[0]["openai-organization"]) == (f"Bearer {KEY}", "org-1")


@pytest.mark.parametrize("name", ["openai/gpt-oss-20b", "anthropic/claude-haiku-4-5", "qwen3:8b"])
def test_a_compatible_server_gets_the_models_name_as_written(ask, server, name):
    ask(f"openai:{name}")
    assert server.requests[0]["model"] == name


@pytest.mark.parametrize("model", ["gpt-4o", "openai/gpt-4o", "OpenAI:gpt-4o"])
def test_litellm_ids_work_too(ask, server, model):
    assert ask(model).usage.cost > 0 and server.requests[0]["model"] == "gpt-4o"


def test_azure_gets_its_deployment_version_and_key(ask, server):
    env = {"AZURE_OPENAI_ENDPOINT": server.origin, "AZURE_OPENAI_API_KEY": KEY}
    ask("azure:mine", BRIEF, env=env, connection=Connection(api_version="2024-10-21"))
    assert server.paths == ["/openai/deployments/mine/chat/completions?api-version=2024-10-21"]
    assert (server.headers[0]["api-key"], server.requests[0]["messages"]) == (KEY, BRIEF)


def test_anthropic_gets_the_system_text_apart(ask_in, server):
    ask_in("anthropic", BRIEF, options={"maxTokens": 77})
    assert (server.paths, server.headers[0]["x-api-key"]) == (["/v1/messages"], KEY)
    assert server.requests[0] == {
        **{"model": "claude-haiku-4-5", "max_tokens": 77, "system": [{"type": "text", "text": "Be brief."}]},
        "messages": [{"role": "user", "content": [{"type": "text", "text": "Hi"}]}],
    }


def test_signed_thinking_is_carried_into_the_next_turn(ask_in, server):
    thinking = {"type": "thinking", "thinking": "Hm.", "signature": "signed"}
    use = {"type": "tool_use", "id": "t1", "name": "sum", "input": {"a": 1}}
    fields = {"tools": (SUM,), "options": {"reasoningEffort": "low"}}
    reply = ask_in("anthropic", reply={"body": {**CLAUDE, "content": [thinking, use]}}, **fields)
    call = {"id": "t1", "type": "function", "function": {"name": "sum", "arguments": reply.tool_calls[0].arguments}}
    turn = {"role": "assistant", "content": None, "tool_calls": [call], **reply.carried}
    ask_in("anthropic", [*HI, turn, {"role": "tool", "tool_call_id": "t1", "content": "1"}], **fields)
    assert server.requests[1]["messages"][1]["content"] == [thinking, use]


def test_gemini_gets_contents_and_extra_fields_merged(ask_in, server):
    ask_in("gemini", options={"temperature": 0.5, "extraBody": {"generationConfig": {"candidateCount": 1}}})
    assert server.paths == ["/models/gemini-2.5-flash-lite:generateContent"]
    assert server.headers[0]["x-goog-api-key"] == KEY
    assert server.requests[0]["contents"] == [{"role": "user", "parts": [{"text": "Hi"}]}]
    assert server.requests[0]["generationConfig"] == {"temperature": 0.5, "candidateCount": 1}


def test_ollama_is_found_by_its_own_variable(ask, server):
    server.replies = [{"body": OLLAMA}]
    reply = ask("ollama:own:1b", env={"OLLAMA_HOST": f"127.0.0.1:{server.server_port}"}, options={"maxTokens": 77})
    sent = server.requests[0]
    assert (server.paths, sent["model"], sent["messages"][0]["content"]) == (["/api/chat"], "own:1b", "Hi")
    assert (sent["options"], reply.usage.cost) == ({"num_predict": 77}, 0)


def test_ollama_is_told_its_window_and_not_to_cut_the_prompt(ask_in, server, tmp_path):
    (tmp_path / "promptc.yaml").write_text("contextWindows: {'ollama:own:1b': 32768}")
    ask_in("ollama")
    assert (server.requests[0]["truncate"], server.requests[0]["options"]) == (False, {"num_ctx": 32768})


@pytest.mark.parametrize("provider", ["mistral", "deepseek", "groq", "xai", "openrouter"])
def test_the_other_providers_read_their_own_variables(ask, server, provider):
    env = {f"{provider.upper()}_API_KEY": KEY, f"{provider.upper()}_API_BASE": server.url}
    assert ask(f"{provider}:own", env=env, tools=(SUM,)).text == "Hello"
    assert server.headers[0]["authorization"] == f"Bearer {KEY}"


@pytest.mark.parametrize("alias", ["large", "small"])
def test_the_default_models_take_tools_and_a_temperature(ask, server, alias):
    server.replies = lambda request: {"body": RESPONSE} if "input" in request else "Hello"
    env = {"OPENAI_API_KEY": KEY, "OPENAI_BASE_URL": server.url}
    reply = ask(alias, env=env, tools=(SUM,), options={"temperature": 0.2})
    assert (reply.text, server.requests[0]["temperature"]) == ("Hello", 0.2) and reply.usage.cost > 0


def test_the_responses_api_gets_input_items(ask_in, server):
    ask_in("responses", BRIEF, options={"maxTokens": 77})
    sent = server.requests[0]
    assert (server.paths, sent["max_output_tokens"]) == (["/responses"], 77) and "Be brief." in str(sent)
    assert sent["input"][-1]["content"] == [{"type": "input_text", "text": "Hi"}]


def test_a_list_is_asked_for_inside_an_object_and_comes_back_bare(ask, server):
    server.replies, shown = ['{"value": [{"city": "Paris"}]}'], []
    reply = ask(schema={"type": "array", "items": CITY}, on_text=shown.append)
    assert server.requests[0]["response_format"]["json_schema"]["schema"]["type"] == "object"
    assert [reply.text] == shown == ['[{"city": "Paris"}]']


@pytest.mark.parametrize(
    ("dialect", "body"),
    [
        *((dialect, None) for dialect in ("openai", "azure", "lmstudio", "azure_ai")),
        ("ollama", {"embeddings": [embed("a"), embed("b")], "prompt_eval_count": 10}),
        ("gemini", {"embeddings": [{"values": embed("a")}, {"values": embed("b")}]}),
    ],
)
def test_each_message_of_an_embedding_call_gets_a_vector(ask_in, server, dialect, body):
    messages = [{"role": "user", "content": text} for text in "ab"]
    reply = ask_in(dialect, messages, {"body": body} if body else "", api="embedding", options={"extraBody": {"n": 1}})
    assert reply.data == [embed("a"), embed("b")] and server.requests[0]["n"] == 1


@pytest.mark.parametrize("dialect", ["openai", "azure"])
def test_an_image_call_gives_images(ask_in, server, dialect):
    body = {"created": 1, "data": [{"b64_json": "AAAA"}]}
    reply = ask_in(dialect, reply={"body": body}, api="image", options={"extraBody": {"size": "256x256"}})
    assert reply.data == [{"b64_json": "AAAA"}] and "/images/generations" in server.paths[0]
    assert (server.requests[0]["prompt"], server.requests[0]["size"]) == ("Hi", "256x256")


@pytest.mark.parametrize("dialect", ["openai", "azure"])
def test_a_completion_call_sends_a_bare_prompt(ask_in, server, dialect):
    choice = {"index": 0, "text": "Hello", "finish_reason": "stop"}
    body = {"id": "c", "object": "text_completion", "created": 1, "model": "m", "choices": [choice]}
    reply = ask_in(dialect, reply={"body": body}, api="completion", options={"maxTokens": 7, "extraBody": {"n": 1}})
    assert (reply.text, server.requests[0]["prompt"], server.requests[0]["max_tokens"]) == ("Hello", "Hi", 7)
    assert "/completions" in server.paths[0] and "/chat/" not in server.paths[0]
