import pytest

import promptc


def user_text(plan):
    return plan.messages[-1]["content"]


def test_front_matter_saved_on_windows_reads_like_the_mapping(folder):
    saved = "\ufeff# note\r\n---\r\nsystem: Be brief.\r\n---\r\nAbove\r\n---\r\nBelow\r\n"
    mapping = "system: Be brief.\nprompt: |\n  Above\n  ---\n  Below\n"
    assert folder.compile(saved).messages == folder.compile(mapping).messages


def test_a_mapping_may_open_with_a_document_mark(folder):
    assert user_text(folder.compile("---\nprompt: Hi\n")) == "Hi"


def test_every_fault_is_reported_at_once(folder, snapshot):
    text = (
        "temprature: 0.2\ntopP: high\nmodel: smal\nsystem: [system.asistant]\ntools: [fs_readfile]\n"
        "title: one\ntitle: two\nprompt: |\n  fine\n  {{ q | uper }} {{ defdata('A', 1) }}\n"
    )
    assert folder.refusal(text) == snapshot


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("prompt: |\n  one\n\n  two {{ 1 + }}\n", "4:7"),
        ("prompt: >\n  one\n  two {{ a | nope }}\n", "3:14"),
        ('prompt: "one\\ntwo {{ a | nope }}"\n', "1:26"),
        ("---\ntitle: A\n---\none\n{% if %}\n", "5:1"),
        ("messages:\n  - {role: user, content: '{{ a | nope }}'}\n", "2:35"),
        ("if: 1 +\nprompt: Hi\n", "1:5"),
    ],
)
def test_a_template_fault_is_placed_in_the_spec_file(folder, text, place):
    assert folder.refusal(text).startswith(f"s.genai.yaml:{place}: ")


def test_a_fault_in_a_fragment_is_placed_in_the_fragment(folder):
    folder.write({"part.md": "one\n{{ 1 + }}"})
    assert folder.refusal("prompt: '{% include \"part.md\" %}'").startswith("part.md:2:1: ")


def test_a_number_or_word_where_text_is_meant_stays_as_written(folder):
    program = folder.load(
        "title: 1.10\nstop: [0150, NO, 7]\nparameters:\n  country: NO\n  at: 12:30\n"
        "  version: {type: string, default: 1.10}\n  flag: {type: string, default: True}\n"
        "prompt: '{{ country }} {{ at }} {{ version }} {{ flag }}'\n"
    )
    plan = program.compile()
    assert (program.spec.title, plan.request.options["stop"]) == ("1.10", ["0150", "NO", "7"])
    assert user_text(plan) == "NO 12:30 1.10 True"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", "has no action"),
        ("- a\n", "a spec is a mapping"),
        ("prompt:\n", "'prompt' must be text, not empty"),
        ("prompt: Hi\ntext: Hi\n", "one action"),
        ("---\nprompt: Hi\n---\nBody\n", "both 'prompt' and a body"),
        ("prompt: Fix issue #12 today\n", "drops this text as a comment"),
        ("name: A\nprompt: Hi\n", "use 'title'"),
        ("with: {a: 1}\nprompt: Hi\n", "'with' goes with"),
        ("steps: [{text: a}]\n", "needs an 'id'"),
        ("steps: [{id: a, text: a}, {id: a, text: b}]\n", "two steps have the id 'a'"),
        ("steps: [{id: a, text: '{{ b.text }}'}, {id: b, text: b}]\n", "step 'b' has not run"),
        ("steps: [{id: a, text: '{{ a.text }}'}]\n", "step 'a' has not run"),
        ("steps: [{id: notes, text: a}]\ntext: '{{ note.text }}'\n", "did you mean 'notes'"),
        ("call: s\n", "circle: s -> s"),
        ("call: math_eval\nwith: {expresion: 1}\n", "did you mean 'expression'"),
        ("tools: [{text: a}]\nprompt: Hi\n", "needs a 'name'"),
        ("tools: [{name: a, text: a}, {name: a, text: b}]\nprompt: Hi\n", "two tools are named 'a'"),
        ("tools: [{python: absent.py:f}]\nprompt: Hi\n", "cannot read absent.py"),
        ("tools: [{mcp: {}}]\nprompt: Hi\n", "either 'command' or 'url'"),
        ("schema: {type: object, required: 3}\nprompt: Hi\n", "not valid JSON Schema"),
        ("parameters: {n: {type: integer, default: many}}\nprompt: Hi\n", "must be a whole number"),
        ("messages: [{role: robot, content: Hi}]\n", "use one of"),
        ("messages: [{role: tool, content: Hi}]\n", "answers no tool call"),
        ("prompt: '{% include \"absent.md\" %}'\n", "cannot read absent.md"),
        ("prompt: '{% include \"../out.md\" %}'\n", "outside the workspace"),
        ("prompt: '{% include \".env\" %}'\n", "protected"),
    ],
)
def test_a_bad_spec_is_refused_with_its_cause(folder, text, expected):
    message = folder.refusal(text)
    assert expected in message
    assert message.startswith("s.genai.yaml:")


def test_a_spec_past_the_size_limit_is_refused(folder):
    assert "limit of 2 MiB" in folder.refusal("prompt: " + "a" * 3_000_000)


def test_a_spec_that_is_not_utf8_says_so(folder):
    assert "save the file as UTF-8" in folder.refusal("prompt: Hi".encode("utf-16"))


def test_a_spec_is_found_by_id_anywhere_but_in_ignored_folders(folder):
    folder.write({"a/b/poem.genai.yml": "prompt: kept", "build/poem.genai.yaml": "prompt: no", ".gitignore": "build"})
    assert user_text(promptc.load("poem").compile()) == "kept"


def test_an_unknown_id_gets_a_suggestion(folder):
    folder.write({"poem.genai.yaml": "prompt: Hi"})
    with pytest.raises(promptc.InputError, match="did you mean 'poem'"):
        promptc.load("peom")


def test_example_tool_calls_get_ids_and_json_arguments(folder):
    plan = folder.compile(
        "system: []\nmessages:\n  - {role: user, content: Add}\n"
        "  - {role: assistant, tool_calls: [{name: sum, arguments: {a: 1}}]}\n  - {role: tool, content: 1}\n"
    )
    call = {"id": "call_1_0", "type": "function", "function": {"name": "sum", "arguments": '{"a": 1}'}}
    assert plan.messages[1:] == [
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "content": "1", "tool_call_id": "call_1_0"},
    ]


def test_a_message_may_list_its_parts(folder):
    parts = "[{type: text, text: 'See {{ n }}'}, {type: image_url, image_url: {url: 'https://a.example/{{ n }}.png'}}]"
    assert user_text(folder.compile(f"messages: [{{role: user, content: {parts}}}]", n=1)) == [
        {"type": "text", "text": "See 1"},
        {"type": "image_url", "image_url": {"url": "https://a.example/1.png"}},
    ]
