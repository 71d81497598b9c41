import json

import pytest
import yaml
from jsonschema import Draft202012Validator

from promptc.errors import InputError, RunError
from promptc.spec.model import OpenApiService
from promptc.tools.openapi import openapi_tools
from tests.support.loopback import Answer, Loopback, redirect
from tests.support.tool_context import Context

KEY = "openapi-key-for-tests"
DOCUMENT = """
openapi: 3.0.3
servers: [{url: "SERVER/{version}", variables: {version: {default: v1}}}]
security: [{key: []}]
paths:
  /pets/{id}:
    parameters: [$ref: "#/components/parameters/Id"]
    get:
      operationId: pets.get
      summary: Gets a pet.
      parameters:
        - {name: tag, in: query, schema: {type: array, items: {type: string}}}
        - {name: fields, in: query, explode: false, schema: {type: array}}
        - {name: where, in: query, style: deepObject, schema: {type: object}}
        - {name: id, in: query, schema: {type: boolean}}
        - {name: X-Trace, in: header, schema: {type: string}}
      responses: {200: {description: The pet}}
    put:
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Pet"}}}}
  /login:
    post:
      operationId: login
      security: []
      requestBody: {content: {application/x-www-form-urlencoded: {schema: {type: object}}}}
  /photos:
    post: {requestBody: {required: true, content: {multipart/form-data: {}}}}
    get: {parameters: [$ref: "other.yaml#/Page"]}
components:
  securitySchemes: {key: {type: apiKey, in: header, name: X-Key}}
  parameters:
    Id: {name: id, in: path, description: Its name., schema: {type: string}}
  schemas:
    Pet:
      type: object
      required: [id, age]
      properties:
        id: {type: string, readOnly: true}
        age: {type: number, minimum: 0, exclusiveMinimum: true}
        example: {type: string, nullable: true}
        parent: {$ref: "#/components/schemas/Pet"}
"""


@pytest.fixture
def api(tmp_path):
    with Loopback(lambda asked: Answer({"ok": True})) as server:
        (tmp_path / "api.yaml").write_text(DOCUMENT.replace("SERVER", server.url))
        yield server


async def tools_of(context, specification=None, **fields):
    service = OpenApiService("pets", specification or context.workspace.root / "api.yaml", **fields)
    return {tool.schema.name: tool for tool in await openapi_tools(service, context)}


async def call(context, name, arguments, **fields):
    return await (await tools_of(context, **fields))[name].call(arguments)


def test_operations_become_tools_and_those_that_cannot_are_named(tmp_path, api):
    context = Context(tmp_path)
    tools = context.run(tools_of)
    assert list(tools) == ["pets_get", "put_pets_id", "login"]
    assert tools["pets_get"].schema.description == "Gets a pet."
    assert tools["pets_get"].schema.parameters["properties"]["id"] == {"type": "string", "description": "Its name."}
    assert [note.rpartition(": ")[2] for note in context.notes] == [
        "its body is multipart/form-data",
        "other.yaml#/Page is in another document",
    ]


def test_a_recursive_schema_becomes_valid_json_schema(tmp_path, api):
    schema = Context(tmp_path).run(tools_of)["put_pets_id"].schema.parameters
    Draft202012Validator.check_schema(schema)
    valid = Draft202012Validator(schema).is_valid
    assert valid({"id": "a", "body": {"age": 1, "example": None, "parent": {"age": 2}}})
    assert not valid({"id": "a", "body": {"age": 1, "parent": {"age": 0}}})
    assert not valid({"id": "a"})


def test_each_argument_goes_to_its_place_and_stays_there(tmp_path, api):
    arguments = {"id": "a/b?c", "tag": ["x&y", "z"], "fields": [1, 2], "where": {"age": 3}, "id_query": True}
    assert Context(tmp_path).run(call, "pets_get", arguments | {"X-Trace": "t"}) == '{"ok": true}'
    [asked] = api.requests
    assert asked.target == "/v1/pets/a%2Fb%3Fc?tag=x%26y&tag=z&fields=1%2C2&where%5Bage%5D=3&id=true"
    assert asked.headers["X-Trace"] == "t"
    for bad in ({"id": ".."}, {"id": ""}, {}, {"id": "a", "X-Trace": "t\r\nX-Key: mine"}):
        with pytest.raises(InputError):
            Context(tmp_path).run(call, "pets_get", bad)
    assert len(api.requests) == 1


def test_bodies_and_keys_are_sent_as_the_document_says(tmp_path, api):
    context = Context(tmp_path, {"PETS_KEY": KEY, "PETS_URL": api.url})
    connection = {"url": "${env:PETS_URL}", "api_key": "${env:PETS_KEY}"}
    context.run(call, "put_pets_id", {"id": "a", "body": {"age": 1}}, **connection)
    context.run(call, "login", {"body": {"name": "a b"}}, **connection)
    put, login = api.requests
    assert (put.method, put.path, put.json, put.headers["X-Key"]) == ("PUT", "/pets/a", {"age": 1}, KEY)
    assert (login.body, login.headers["X-Key"]) == (b"name=a+b", None)


@pytest.mark.parametrize(
    ("scheme", "sent"),
    [
        ("type: http, scheme: bearer", "Authorization: Bearer a:b"),
        ("type: http, scheme: basic", "Authorization: Basic YTpi"),
        ("type: apiKey, in: query, name: key", "?key=a%3Ab"),
        ("type: apiKey, in: cookie, name: key", "Cookie: key=a%3Ab"),
    ],
)
def test_each_kind_of_key_has_its_place(tmp_path, api, scheme, sent):
    document = tmp_path / "api.yaml"
    document.write_text(document.read_text().replace("type: apiKey, in: header, name: X-Key", scheme))
    Context(tmp_path).run(call, "pets_get", {"id": "a"}, api_key="a:b")
    assert sent in f"{api.requests[0].target}\n{api.requests[0].headers}"


def test_the_users_key_does_not_go_to_the_documents_server_unapproved(tmp_path, api):
    with pytest.raises(InputError, match="not approved to receive PETS_KEY"):
        Context(tmp_path, {"PETS_KEY": KEY}).run(tools_of, api_key="${env:PETS_KEY}")


def test_a_document_on_a_server_may_name_its_api_relatively(tmp_path, api):
    api.queued = [Answer(json.dumps(yaml.safe_load(DOCUMENT.replace("SERVER", "")), indent="\t"))]
    Context(tmp_path).run(call, "pets_get", {"id": "a"}, specification=f"{api.url}/docs/openapi")
    assert [asked.path for asked in api.requests] == ["/docs/openapi", "/v1/pets/a"]


def test_an_error_goes_back_with_its_body_and_a_key_follows_no_redirect(tmp_path, api):
    with Loopback() as other:
        api.queued = [Answer({"error": "no such pet"}, 404), redirect(other.url, 307)]
        for cause in ("404 Not Found.*no such pet", "redirect was not followed"):
            with pytest.raises(RunError, match=cause):
                Context(tmp_path).run(call, "pets_get", {"id": "a"}, api_key=KEY)
    assert not other.requests


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("swagger: '2.0'", "not an OpenAPI 3 document"),
        ("openapi: 3.1.0\npaths: {/a: {get: {parameters: [{in: query}]}}}", "GET /a is not valid OpenAPI"),
        ("openapi: 3.1.0\npaths: {/a: {get: {}}}", "names no server"),
    ],
)
def test_a_bad_document_names_its_fault(tmp_path, text, cause):
    (tmp_path / "api.yaml").write_text(text)
    with pytest.raises(InputError, match=cause):
        Context(tmp_path).run(tools_of)
