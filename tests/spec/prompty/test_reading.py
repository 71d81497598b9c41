import pytest

import promptc
from tests.support.sample_files import write


def said(plan):
    return [(message["role"], message["content"]) for message in plan.messages]


def compiled(folder, matter, body="user:\nHi\n", **variables):
    return folder.load(f"---\n{matter}\n---\n{body}", "a.prompty").compile(variables)


def refusal(folder, matter, body="user:\nHi\n"):
    with pytest.raises(promptc.InputError) as caught:
        compiled(folder, matter, body)
    return str(caught.value)


@pytest.mark.parametrize(
    "text",
    [
        "Be brief.\nuser:\nHi",
        "---\n---\nBe brief.\nuser:\nHi",
        "\n---\nname: 1984\nname: again\nunknown: [key]\n---\n# System:\nBe brief.\n\nUSER :\nHi\n",
        "+++\nname: a\n+++\nBe brief.\nuser:\nHi",
        "\ufeff---\r\ndescription: |\r\n  a\r\n  ---\r\n  b\r\n---\r\nsystem:\r\nBe brief.\r\nuser:\r\nHi\r\n",
        "name: a\ninstructions: |\n  Be brief.\n  user:\n  Hi\n",
    ],
)
def test_every_way_to_save_a_file_gives_the_same_messages(folder, text):
    folder.write({"a.prompty": text.encode()})
    assert said(promptc.load("a").compile()) == [("system", "Be brief."), ("user", "Hi")]


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        ("gpt-4o", "openai:gpt-4o"),
        ("small", "openai:gpt-4o-mini"),
        ("ollama:phi3", "ollama:phi3"),
        ("{api: chat}", "openai:gpt-4o"),
        ("{id: claude-x, provider: anthropic}", "anthropic:claude-x"),
        ("{id: mine, provider: foundry}", "azure:mine"),
        ("{id: 'phi3:mini', connection: {kind: anonymous, endpoint: 'http://localhost:1'}}", "openai:phi3:mini"),
        ("{configuration: {type: openai, name: gpt-4.1}}", "openai:gpt-4.1"),
        ("{configuration: {type: serverless, model: Phi-4}}", "azure_ai:Phi-4"),
        ("{connection: {azure_deployment: mine}}", "azure:mine"),
        ("{configuration: {azure_deployment: '${UNSET_NAME}'}}", "azure:${env:UNSET_NAME}"),
    ],
)
def test_models_are_named_in_the_ways_of_both_generations(folder, model, expected):
    assert compiled(folder, f"model: {model}").request.model == expected


@pytest.mark.parametrize(
    "inputs",
    [
        "inputs: {who: Ada}",
        "inputs: {who: {type: str, default: Ada}}",
        "inputs: {who: {type: string, default: Bo, sample: Ada}}",
        "inputs: [{name: who, kind: string, default: Ada, example: Bo}]",
        "inputs: [{name: who, kind: string, example: Ada}]",
        "inputSchema: {properties: {who: {kind: string, default: Ada}}}",
        "inputs: {who: {default: Bo}}\nsample: {who: Ada}",
        "inputs: ${file:values.json}",
        "sample: values.json",
        "inputs: {who: {default: '${file:who.txt}'}}",
    ],
)
def test_the_caller_wins_over_samples_and_samples_over_defaults(folder, inputs):
    folder.write({"values.json": '{"who": "Ada"}', "who.txt": "Ada"})
    assert said(compiled(folder, inputs, "{{ who }}")) == [("system", "Ada")]
    assert said(compiled(folder, inputs, "{{ who }}", who="Cy")) == [("system", "Cy")]


def test_samples_and_empty_variables_are_reported(folder, cli):
    folder.write({"a.prompty": "---\nsample: {a: 1}\ninputs: {b: {type: string}}\n---\n{{ a }}{{ b }}{{ c }}"})
    done = cli("compile a --format messages")
    assert done.json == [{"role": "system", "content": "1"}]
    assert "using sample values for: a" in done.err
    assert "no value for b, c" in done.err


def test_only_an_input_marked_as_required_must_be_given(folder):
    assert "a.prompty:3:5: no value for 'q'" in refusal(folder, "inputs:\n  - {name: q, kind: string, required: true}")


def test_types_read_the_command_line_but_refuse_nothing(folder):
    matter = "inputs: {n: {type: number}, notes: {type: object, default: none}, text: {type: string}}"
    plan = compiled(folder, matter, "{{ n + 1 }} {{ notes }} {{ text[1] }}", n="2", text=["a", "b"])
    assert said(plan) == [("system", "3 none b")]


@pytest.mark.parametrize("body", ["Be brief.\n{{ turns }}", "Be brief."])
def test_a_thread_becomes_messages_where_it_is_placed_or_else_at_the_end(folder, body):
    turns = [{"role": "user", "content": "a\nsystem:\nb"}, {"role": "assistant", "content": "c"}]
    plan = compiled(folder, "inputs: [{name: turns, kind: thread}]", body, turns=turns)
    assert said(plan) == [("system", "Be brief."), ("user", "a\nsystem:\nb"), ("assistant", "c")]


def test_image_file_and_audio_inputs_become_parts(folder):
    folder.write({"n.txt": "hi"})
    matter = "inputs: {i: {kind: image}, f: {kind: file}, a: {kind: audio}}"
    values = {"i": "https://example.com/a.png", "f": "n.txt", "a": "data:audio/wav;base64,AA=="}
    assert compiled(folder, matter, "user:\n{{i}}{{f}}{{a}}", **values).messages[0]["content"] == [
        {"type": "image_url", "image_url": {"url": "https://example.com/a.png"}},
        {"type": "file", "file": {"filename": "n.txt", "file_data": "data:text/plain;base64,aGk="}},
        {"type": "input_audio", "input_audio": {"data": "AA==", "format": "wav"}},
    ]


def test_a_base_in_another_folder_lends_its_settings_samples_and_blocks(folder):
    base = "---\nmodel: {parameters: {seed: 1, top_p: 0.5}}\nsample: ${file:s.json}\n---\n"
    base += "{{ a }} {% block b %}{% endblock %}"
    folder.write({"shared/base.prompty": base, "shared/s.json": '{"a": "A", "b": "old"}'})
    matter = "base: shared/base.prompty\nmodel: {parameters: {seed: 2}}\nsample: {b: B}"
    plan = compiled(folder, matter, "{% extends 'base.prompty' %}{% block b %}{{ b }}{% endblock %}")
    assert said(plan) == [("system", "A B")]
    assert plan.request.options == {"seed": 2, "topP": 0.5}


def test_a_value_outside_the_usual_range_is_left_for_the_provider_to_judge(folder):
    plan = compiled(folder, "model: {parameters: {max_tokens: -1, reasoning_effort: most, top_p: '0.5'}}")
    assert plan.request.options == {"topP": 0.5, "extraBody": {"max_tokens": -1, "reasoning_effort": "most"}}


def test_the_defaults_of_one_provider_do_not_reach_another(folder):
    folder.write({"prompty.json": '{"default": {"type": "azure", "api_key": "k", "azure_deployment": "d"}}'})
    assert compiled(folder, "name: a").request.connection.api_key == "k"
    assert compiled(folder, "model: {configuration: {type: openai, name: gpt-4o}}").request.connection is None
    assert compiled(folder, "model: gpt-4o").request.connection is None


def test_a_file_outside_the_workspace_reads_the_files_beside_it(folder, tmp_path):
    write(tmp_path / "away", {"a.prompty": "---\nsample: ${file:s.json}\n---\n{{ a }}", "s.json": '{"a": 1}'})
    assert said(promptc.load(tmp_path / "away" / "a.prompty").compile()) == [("system", "1")]


@pytest.mark.parametrize(
    ("matter", "fault"),
    [
        ("model:\n  options:\n    temperature: hot", "a.prompty:4:18: 'temperature' must be a number"),
        ("template: handlebars", "a.prompty:2:11: unknown template format 'handlebars'"),
        ("sample: ${file:gone.json}", "a.prompty:2:9: cannot read gone.json"),
        ("sample: {a: '${file:.env}'}", "protected"),
        ("sample: ${file:../s.json}", "outside the workspace"),
        ("base: a.prompty", "more than 64 files"),
        ("sample: {a: '${env:UNSET_NAME}'}", "a.prompty:2:13: the environment variable UNSET_NAME is not set"),
        ("- a list", "front matter is a mapping"),
    ],
)
def test_a_fault_in_the_front_matter_is_placed_in_the_file(folder, matter, fault):
    assert fault in refusal(folder, matter)


def test_a_fault_in_the_body_is_placed_in_the_file(folder):
    assert "a.prompty:5:8: unknown filter 'nope'" in refusal(folder, "name: a", "user:\n{{ a | nope }}")


@pytest.mark.parametrize("odd", ["3", "[a, [b]]", "{a: {b: null}}", "text", "[null]", "{properties: [1]}"])
@pytest.mark.parametrize("key", ["model", "inputs", "outputs", "tools", "sample", "template", "tests", "name"])
def test_a_key_of_any_shape_loads_or_gets_a_clear_error(folder, key, odd):
    try:
        assert said(compiled(folder, f"{key}: {odd}")) == [("user", "Hi")]
    except promptc.InputError as error:
        assert str(error).startswith("a.prompty:")


def test_environment_variables_fill_options_and_defaults(folder, monkeypatch):
    monkeypatch.setenv("MAX_TOKENS", "12")
    folder.write({".env": "SITE=harbour"})
    matter = "model: {id: m, options: {maxOutputTokens: '${env:MAX_TOKENS}'}}\ninputs: {a: {default: '${ENV:SITE}'}}"
    plan = compiled(folder, matter, "{{ a }}")
    assert (said(plan), plan.request.options) == ([("system", "harbour")], {"maxTokens": 12})


@pytest.mark.parametrize(
    ("name", "value"),
    [("OPENAI_API_KEY", "plain-words"), ("DB_PASS", "hunter2"), ("DB", "postgres://me:Xk29vbQ7pLw4@db.internal/app")],
)
@pytest.mark.parametrize(
    "matter",
    [
        "sample: {a: ['REF']}",
        "inputs: {a: {default: 'REF'}}",
        "model: 'x-REF'",
        "model: {id: m, provider: 'REF'}",
        "model: {parameters: {user: 'REF'}}",
        "model: {parameters: {stop: ['REF']}}",
    ],
)
def test_a_credential_cannot_be_carried_into_a_request(folder, monkeypatch, matter, name, value):
    monkeypatch.setenv(name, value)
    message = refusal(folder, matter.replace("REF", f"${{env:{name}}}"))
    assert f"{name} looks like a credential" in message
    assert value not in message


def test_the_same_holds_for_a_step_of_a_yaml_spec(folder, monkeypatch):
    monkeypatch.setenv("MY_TOKEN", "plain-words")
    spec = 'steps: [{id: a, model: "openai:\\x24{env:MY_TOKEN}", prompt: Hi}]'
    assert "MY_TOKEN looks like a credential" in folder.refusal(spec)
