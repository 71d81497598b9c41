import json

import pytest

import promptc
from tests.support.model_server import KEY

AZURE = """\
---
name: Harbour guide
model:
  api: chat
  configuration:
    azure_deployment: guide
    api_key: ${env:GUIDE_KEY}
  parameters:
    max_tokens: 90
    temperature: 0.2
    top_p: 0.9
    stop: [END]
    logit_bias: {"7": -1}
    response_format: {type: json_object}
    tools: ${file:tools.json}
outputs:
  answer: {type: string}
sample:
  port: Bergen
---
system:
Answer in JSON.
user:
When is high tide in {{port}}?
"""
TIDE = {
    "name": "tide",
    "description": "Tide times",
    "parameters": {"type": "object", "properties": {"port": {"type": "string"}}, "required": ["port"]},
}
OPENAI = """\
---
model:
  id: house-model
  provider: openai
  connection: {kind: key, endpoint: "${env:HOUSE_URL}", apiKey: "${env:HOUSE_KEY}"}
  options:
    maxOutputTokens: 50
    seed: 7
    stopSequences: [END]
    allowMultipleToolCalls: false
    additionalProperties: {user: tester, stream: true}
inputs:
  - {name: units, kind: string, default: metres}
outputs:
  - {name: height, kind: float, required: true}
  - {name: notes, kind: array, items: {kind: string}}
tools:
  - name: tide
    kind: function
    description: Tide times
    parameters:
      - {name: port, kind: string, required: true}
      - {name: unit, kind: string}
    bindings: {unit: {input: units}}
---
system:
Be brief.
user[name="ada"]:
How high?
"""


@pytest.fixture
def house(folder, model, monkeypatch):
    monkeypatch.setenv("HOUSE_URL", model.url)
    monkeypatch.setenv("HOUSE_KEY", "key-of-the-house")
    folder.write({"a.prompty": OPENAI})


def test_a_first_generation_azure_file_sends_this_whole_request(folder, model, cli, monkeypatch):
    monkeypatch.setenv("GUIDE_URL", model.origin)
    monkeypatch.setenv("GUIDE_KEY", "key-of-the-guide")
    defaults = {"type": "azure", "api_version": "2024-10-21", "azure_endpoint": "${env:GUIDE_URL}"}
    tools = [{"type": "function", "function": TIDE}]
    folder.write({"p/a.prompty": AZURE, "p/tools.json": json.dumps(tools)})
    folder.write({"prompty.json": json.dumps({"default": defaults})})
    assert cli("run a").out == "Hello\n"
    assert model.paths == ["/openai/deployments/guide/chat/completions?api-version=2024-10-21"]
    assert model.headers[0]["api-key"] == "key-of-the-guide"
    assert KEY not in str(model.headers)
    assert model.requests == [
        {
            "model": "guide",
            "messages": [
                {"role": "system", "content": "Answer in JSON."},
                {"role": "user", "content": "When is high tide in Bergen?"},
            ],
            "max_tokens": 90,
            "temperature": 0.2,
            "top_p": 0.9,
            "stop": ["END"],
            "logit_bias": {"7": -1},
            "response_format": {"type": "json_object"},
            "tools": tools,
        }
    ]


def test_a_second_generation_openai_file_sends_this_whole_request(house, model, cli):
    model.replies = ['{"height": 1.5, "notes": null}']
    assert cli("run a --json").json["data"] == {"height": 1.5, "notes": None}
    assert model.paths == ["/v1/chat/completions"]
    assert model.headers[0]["authorization"] == "Bearer key-of-the-house"
    schema = {
        "type": "object",
        "properties": {"height": {"type": "number"}, "notes": {"type": ["array", "null"], "items": {"type": "string"}}},
        "required": ["height", "notes"],
        "additionalProperties": False,
    }
    assert model.requests == [
        {
            "model": "house-model",
            "messages": [
                {"role": "system", "content": "Be brief."},
                {"role": "user", "content": "How high?", "name": "ada"},
            ],
            "max_tokens": 50,
            "seed": 7,
            "stop": ["END"],
            "parallel_tool_calls": False,
            "user": "tester",
            "tools": [{"type": "function", "function": TIDE}],
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "answer", "strict": True, "schema": schema},
            },
        }
    ]


def test_a_function_tool_is_left_to_the_caller_or_bound_from_python(house, model):
    plan = promptc.load("a").compile()
    model.replies = [{"call": "tide", "with": {"port": "Oslo"}}]
    assert [call["arguments"] for call in promptc.run(plan).data] == [{"port": "Oslo", "unit": "metres"}]
    model.replies = [{"call": "tide", "with": {"port": "Oslo"}}, '{"height": 2, "notes": []}']
    assert promptc.run(plan, tools={"tide": lambda port, unit: f"2 {unit} in {port}"}).data["height"] == 2
    assert model.requests[-1]["messages"][-1]["content"] == "2 metres in Oslo"


def test_a_prompty_tool_runs_the_other_file(folder, model, cli):
    parent = "---\nmodel: gpt-4o\ntools: [{name: shorten, kind: prompty, path: ./b.prompty}]\n---\nuser:\nGo"
    folder.write({"a.prompty": parent, "b.prompty": "---\ninputs: {text: {kind: string}}\n---\nuser:\nCut {{text}}"})
    model.replies = [{"call": "shorten", "with": {"text": "this"}}, "short", "done"]
    assert cli("run a").out == "done\n"
    assert model.requests[1]["messages"] == [{"role": "user", "content": "Cut this"}]


def test_an_openapi_tool_calls_its_service(folder, model, cli):
    operation = {
        "operationId": "ping",
        "requestBody": {"content": {"application/json": {"schema": TIDE["parameters"]}}},
    }
    document = {"openapi": "3.0.0", "info": {"title": "t", "version": "1"}, "paths": {"/ping": {"post": operation}}}
    tool = (
        f"{{name: port service, kind: openapi, specification: ./api.json, connection: {{endpoint: '{model.origin}'}}}}"
    )
    folder.write({"a.prompty": f"---\ntools: [{tool}]\n---\nuser:\nGo", "api.json": json.dumps(document)})
    model.replies = [{"call": "ping", "with": {"body": {"port": "Oslo"}}}, {"body": {"up": True}}, "done"]
    assert cli("run a").out == "done\n"
    assert (model.paths[1], model.requests[1]) == ("/ping", {"port": "Oslo"})


def test_an_mcp_tool_names_its_server_and_key(folder):
    connection = "{kind: key, endpoint: 'https://example.com/mcp', apiKey: '${env:K}'}"
    tool = f"{{name: docs, kind: mcp, connection: {connection}, allowedTools: [find], approvalMode: never}}"
    (server,) = folder.load(f"---\ntools: [{tool}]\n---\nHi", "a.prompty").spec.task.tools
    assert (server.url, server.allowed) == ("https://example.com/mcp", ("find",))
    assert server.headers == {"Authorization": "Bearer ${env:K}"}


RESPONSE = {
    **{"id": "r", "object": "response", "created_at": 1, "model": "m", "status": "completed"},
    "output": [
        {"type": "message", "id": "m", "role": "assistant", "content": [{"type": "output_text", "text": "Hello"}]}
    ],
}
MESSAGE = {
    **{"id": "m", "type": "message", "role": "assistant", "model": "m", "stop_reason": "end_turn"},
    **{"content": [{"type": "text", "text": "Hello"}], "usage": {"input_tokens": 1, "output_tokens": 1}},
}


@pytest.mark.parametrize(
    ("settings", "reply", "path"),
    [
        ("id: text-embedding-3-small, apiType: embedding, options: {dimensions: 64}", "", "/v1/embeddings"),
        ("id: dall-e-3, apiType: image", {"body": {"created": 1, "data": [{"url": "u"}]}}, "/v1/images/generations"),
        ("id: gpt-4o, apiType: responses", {"body": RESPONSE}, "/v1/responses"),
        ("id: claude-sonnet-4-5, provider: anthropic, connection: {AT}", {"body": MESSAGE}, "/v1/messages"),
        ("configuration: {type: serverless, model: Phi-4, AT}", "Hello", "/chat/completions"),
    ],
)
def test_each_kind_of_model_is_called_at_its_own_address(folder, model, cli, settings, reply, path):
    settings = settings.replace("AT", f"endpoint: '{model.origin}', key: k")
    folder.write({"a.prompty": f"---\nmodel: {{{settings}}}\n---\nuser:\nA harbour"})
    model.replies = [reply]
    cli("run a")
    assert model.paths == [path]
    assert "A harbour" in json.dumps(model.requests)


@pytest.mark.parametrize(
    ("matter", "named"),
    [
        ("tools: [{id: bing, type: web_search}]", "the tool 'bing'"),
        ("tools: [{name: fs, kind: mcp, connection: {kind: reference, name: fs}}]", "no 'endpoint'"),
        ("tools: [{name: fs, kind: mcp, connection: {endpoint: 'http://a'}, approvalMode: always}]", "approval"),
        ("model: {id: gpt-4o, connection: {kind: oauth, clientSecret: s}}", "kind 'oauth'"),
        ("model: {id: gpt-4o, apiType: realtime}", "the API 'realtime'"),
        ("tools: [{name: two words}]", "needs a name"),
        ("tools: [{name: t, parameters: {type: object, required: yes}}]", "not valid JSON Schema"),
        ("tools: [{name: t, kind: prompty, path: gone.prompty}]", "gone.prompty"),
        ("model: {response: all}", "response: all"),
        ("model: {parameters: {tools: gone.json}}", "gone.json"),
        ("model: {id: m, provider: nobody}", "unknown provider 'nobody'"),
        ("model: {id: m, connection: {endpoint: '${env:UNSET_NAME}'}}", "UNSET_NAME is not set"),
    ],
)
def test_what_cannot_be_honoured_compiles_but_stops_a_run(folder, model, cli, matter, named):
    folder.write({"a.prompty": f"---\n{matter}\n---\nuser:\nHi"})
    cli("compile a")
    assert named in cli("run a", code=2).err
    assert model.requests == []


SEARCH = """\
---
model:
  parameters:
    data_sources:
      - type: azure_search
        parameters:
          endpoint: ENDPOINT
          authentication: {type: api_key, key: "${env:SEARCH_KEY}"}
---
user:
Hi
"""


def test_a_data_source_gets_its_key_only_at_the_call(folder, model, cli, monkeypatch):
    folder.write({"s.prompty": SEARCH.replace("ENDPOINT", "${env:SEARCH_URL}")})
    cli("compile s")
    monkeypatch.setenv("SEARCH_KEY", "the-search-key")
    monkeypatch.setenv("SEARCH_URL", "https://search.example.com")
    assert "the-search-key" not in cli("compile s --format plan").out
    cli("run s")
    sent = model.requests[0]["data_sources"][0]["parameters"]
    assert (sent["endpoint"], sent["authentication"]["key"]) == ("https://search.example.com", "the-search-key")


@pytest.mark.parametrize("endpoint", ["https://search.example.com", "${env:UNSET_URL:https://search.example.com}"])
def test_a_data_source_that_the_file_spells_out_needs_approval(folder, model, cli, monkeypatch, endpoint):
    monkeypatch.setenv("SEARCH_KEY", "the-search-key")
    folder.write({"s.prompty": SEARCH.replace("ENDPOINT", endpoint)})
    assert "promptc trust search.example.com" in cli("run s", code=2).err
    assert not model.requests


def test_a_data_sources_key_that_is_spelt_out_is_in_no_plan(folder, model, cli):
    folder.write(
        {"s.prompty": SEARCH.replace("ENDPOINT", "https://s.example.com").replace("${env:SEARCH_KEY}", "spelt")}
    )
    folder.write({"plan.json": cli("compile s --format plan").out})
    assert "spelt" not in folder.read("plan.json") + cli("compile s").out
    assert "does not hold the key" in cli("run plan.json", code=2).err
    cli("run s")
    assert "spelt" in json.dumps(model.requests)


def test_a_field_of_an_undefined_name_renders_empty(folder):
    plan = folder.load("user:\nHi {{ customer.name }}{{ git }}", "s.prompty").compile()
    assert plan.messages == [{"role": "user", "content": "Hi"}]


def test_a_number_may_have_its_digits_grouped(folder):
    plan = folder.load("---\nmodel: {parameters: {max_tokens: 1_000}}\n---\nHi", "s.prompty").compile()
    assert plan.request.options == {"maxTokens": 1000}
