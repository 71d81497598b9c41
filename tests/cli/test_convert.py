import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import promptc
from promptc.documents.reader import parse_document
from promptc.errors import Source
from promptc.spec.prompty.writer import spec_text

PROMPTY = """\
---
name: Guide
model:
  id: ${env:GUIDE_MODEL}
  connection: {kind: key, endpoint: "${env:GUIDE_URL}", apiKey: "${env:GUIDE_KEY}"}
  options: {temperature: 0.50, seed: "${env:GUIDE_SEED}", additionalProperties: {user: "1e3"}}
inputs:
  site: {kind: string, default: "${env:GUIDE_SITE}"}
  turns: {kind: thread, default: [{role: user, content: "no"}]}
sample: ${file:sample.json}
outputs: [{name: answer, kind: string}]
tools: [{name: tide, kind: function, strict: true, parameters: [{name: port, kind: string}]}]
template: {format: {kind: ENGINE}}
---
Guide for {{site}}, {{version}} {{gone}}\x20
{{turns}}
user:
\tWhere?
"""
GITHUB = """\
name: Greeter
model: openai/gpt-4o-mini
modelParameters: {temperature: 0.5, maxTokens: 20}
responseFormat: json_schema
jsonSchema: '{"name": "a", "schema": {"type": "object"}}'
messages:
  - {role: system, content: "Keep {% this %}, {{ a b }} and ![x](a.png)\\nuser:\\nas text."}
  - {role: user, content: "Greet {{first-name}} {{input}}"}
testData:
  - {first-name: Ada, input: warmly, expected: hello ada}
evaluators:
  - {name: starts, string: {startsWith: HELLO}}
  - {name: has, string: {contains: "{{expected}}"}}
  - {name: judge, llm: {modelId: openai/gpt-4o, prompt: Good}}
"""


@pytest.mark.parametrize("engine", ["jinja2", "mustache"])
def test_a_converted_file_makes_the_same_request_and_holds_no_variables_value(folder, cli, monkeypatch, engine):
    values = {"MODEL": "house", "URL": "http://127.0.0.1:1", "KEY": "key-of-mine", "SEED": "4711", "SITE": "Bergen"}
    for name, value in values.items():
        monkeypatch.setenv(f"GUIDE_{name}", value)
    folder.write({"p/a.prompty": PROMPTY.replace("ENGINE", engine), "p/sample.json": '{"version": "1.10"}'})
    assert cli("convert p/a.prompty").out == "p/a.genai.yaml\n"
    text = folder.read("p/a.genai.yaml")
    assert "prompt: |\n  Guide for" in text
    assert [value for value in values.values() if value in text] == []
    request = promptc.load("p/a.genai.yaml").compile().request
    assert request == promptc.load("p/a.prompty").compile().request
    assert (request.messages[0]["content"], request.options["seed"]) == ("Guide for Bergen, 1.10", 4711)


def test_an_existing_file_is_kept_and_the_others_are_still_converted(folder, cli):
    folder.write({"a.prompty": "A", "a.genai.yaml": "mine", "b.prompty": "B"})
    done = cli("convert a.prompty b.prompty", code=2)
    assert "a.genai.yaml is already there" in done.err
    assert (folder.read("a.genai.yaml"), done.out) == ("mine", "b.genai.yaml\n")


@pytest.mark.parametrize(("name", "text"), [("a.prompty", "{{ a"), ("a.prompt.yml", "name: a"), ("a.yaml", "a: 1")])
def test_nothing_is_written_for_a_file_that_cannot_be_read(folder, cli, name, text):
    folder.write({name: text})
    assert name in cli("convert", name, code=2).err
    assert not (folder.root / "a.genai.yaml").exists()


def test_a_key_from_a_side_file_is_not_copied(folder, cli):
    folder.write({"a.prompty": "Hi", "prompty.json": '{"default": {"type": "openai", "api_key": "kept-apart"}}'})
    assert "a key from another file was left out" in cli("convert a.prompty").err
    assert "kept-apart" not in folder.read("a.genai.yaml")


def test_a_github_prompt_file_keeps_its_messages_settings_and_tests(folder, model, cli):
    folder.write({"a.prompt.yml": GITHUB})
    assert "the evaluator 'judge' was left out" in cli("convert a.prompt.yml").err
    request = promptc.load("a").compile({"first-name": "Ada", "input": "warmly"}).request
    assert request.model == "openai:gpt-4o-mini"
    assert request.messages == [
        {"role": "system", "content": "Keep {% this %}, {{ a b }} and ![x](a.png)\nuser:\nas text."},
        {"role": "user", "content": "Greet Ada warmly"},
    ]
    described = {"type": "json_schema", "json_schema": {"name": "a", "schema": {"type": "object"}}}
    assert request.options == {"temperature": 0.5, "maxTokens": 20, "responseFormat": described}
    model.replies = ["Hello Ada!"]
    cli("test a")
    model.replies = ["Well, hello Ada!"]
    cli("test a", code=1)


TEXT = st.text("a1e.:#-'\"\\ \t\n\r\x85\u2028\ufeffé🙂<~")
VALUES = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | TEXT


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.dictionaries(TEXT, VALUES | st.lists(VALUES, max_size=2), max_size=3))
def test_written_yaml_reads_back_to_the_same_values(data):
    assert parse_document(Source("a.yaml", spec_text(data))).data == data
