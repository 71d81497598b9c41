import pytest
from PIL import Image

import promptc
from promptc.local import CONTEXT_WINDOW
from promptc.plan import SeenFile
from tests.support.sample_files import GITHUB_TOKEN, git, pdf


def system_ids(plan):
    return [use.id for use in plan.system]


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ("", ["system"]),
        ("system: Be brief.", []),
        ("system: [system.assistant, system, system.assistant]", ["system.assistant", "system"]),
        ("edits: '*.md'", ["system", "system.files"]),
        ("tools: math_eval", ["system", "system.tools"]),
        ("tools: fs_read_file", ["system", "system.tools", "system.files"]),
        ("system: system.math", ["system.math", "system.tools"]),
        ("system: []\nedits: '*.md'\ntools: math_eval", []),
    ],
)
def test_system_specs_follow_what_the_spec_needs(folder, keys, expected):
    assert system_ids(folder.compile(f"{keys}\nprompt: Hi")) == expected


def test_files_in_context_bring_system_files_and_the_plan_says_why(folder):
    folder.write({"a.txt": "a"})
    plan = folder.compile("prompt: \"{{ def('A', files) }}\"", files=["a.txt"])
    assert [(use.id, use.why) for use in plan.system][1] == ("system.files", "the spec puts files in context")
    assert plan.answer.reads_edits


def test_system_text_joins_the_prompts_own_system_message(folder):
    plan = folder.compile('system: One {{ n }}.\nprompt: "system:\\nTwo.\\nuser:\\nHi"', n=1)
    assert plan.messages == [{"role": "system", "content": "One 1.\n\nTwo."}, {"role": "user", "content": "Hi"}]


def test_a_workspace_can_replace_a_system_spec(folder):
    folder.write({"x/system.genai.yaml": "text: Ours."})
    assert folder.compile("prompt: Hi").messages[0]["content"] == "Ours."


def test_a_prompt_that_renders_to_nothing_is_an_error(folder):
    assert "renders to nothing" in folder.refusal("prompt: '{{ q }}'", q=" ")


def test_a_request_past_the_context_window_fails_before_it_is_sent(folder):
    assert "context window of openai:gpt-4" in folder.refusal(
        "model: openai:gpt-4\nprompt: '{{ q }}'", q="word " * 9000
    )


def test_a_model_without_structured_output_is_told_the_schema(folder):
    native = folder.compile("schema: {city: a}\nprompt: Hi")
    told = folder.compile("model: openai:unlisted\nschema: {city: a}\nprompt: Hi")
    assert native.request.schema and "city" not in str(native.messages)
    assert told.request.schema is None and "city" in told.messages[0]["content"]


def test_the_model_option_reaches_steps_that_name_none(folder):
    text = "model: small\nsteps: [{id: a, prompt: A}, {id: b, model: small, prompt: B}]\neach: [1]\nprompt: C"
    plan = folder.load(text).compile(model="openai:gpt-4.1")
    assert [task.model for task in plan.walk() if task.model] == [
        "openai:gpt-4.1",
        "openai:gpt-4o-mini",
        "openai:gpt-4.1",
    ]


def test_a_connection_does_not_follow_a_model_of_another_provider(folder):
    program = folder.load("model: azure:a\nconnection: {endpoint: 'https://a.example'}\nprompt: Hi")
    assert program.compile(model="azure:b").request.connection.endpoint == "https://a.example"
    assert program.compile(model="openai:b").request.connection is None


@pytest.mark.parametrize(
    ("use", "whole"),
    [
        ("{{ files[0].content }}", True),
        ("{{ read('a.txt') }}", True),
        ("{{ def('A', files) }}", True),
        ("{{ def('A', files[0].content) }}", True),
        ("{{ files[0].content[:6] }}", False),
        ("{{ files[0].content | upper }}", False),
        ("{% set a %}{{ files[0].content }}{% endset %}{{ a | truncate(8, leeway=0) }}", False),
        ("{{ def('A', files, sliceHead=1) }}", False),
        ("{{ grep('one', '*.txt')[0] }}", False),
    ],
)
def test_the_plan_knows_whether_a_file_was_seen_whole(folder, use, whole):
    folder.write({"a.txt": "line one\nline two\n"})
    (seen,) = folder.compile(f'prompt: "{use}"', files=["a.txt"]).seen
    assert seen == SeenFile("a.txt", seen.sha256, whole) and len(seen.sha256) == 64


def test_a_credential_in_bare_content_is_redacted_and_named(folder):
    folder.write({"a.py": f"a = 1\ntoken = '{GITHUB_TOKEN}'\n"})
    plan = folder.compile("prompt: '{{ files[0].content }}'", files=["a.py"])
    assert GITHUB_TOKEN not in str(plan.messages) and not plan.seen[0].whole
    assert plan.notes == ("a.py:2: a credential was redacted",)


def test_redaction_can_be_turned_off(folder):
    folder.write({"a.py": f"token = '{GITHUB_TOKEN}'\n", "promptc.yaml": "redactSecrets: false"})
    assert GITHUB_TOKEN in folder.compile("text: '{{ read(\"a.py\") }}'").text


def test_default_files_apply_only_when_none_are_named(folder):
    folder.write({"a.md": "a", "b.md": "b", "c.txt": "c"})
    text = "files: '*.md'\ntext: '{{ files | join(\" \") }}'"
    assert [folder.compile(text, files).text for files in ([], ["c.txt"], ["!a.md"])] == ["a.md b.md", "c.txt", "b.md"]


@pytest.mark.parametrize("regex", [r"\b(\w+) \1\b", r"\\b(\\w+) \\1\\b"])
def test_grep_reads_escapes_as_a_regex_does(folder, regex):
    folder.write({"a.txt": "this is\nthe the end"})
    text = f"text: |-\n  {{% for m in grep('{regex}', '*.txt') %}}{{{{ m.line }}}} {{{{ m.groups[0] }}}}{{% endfor %}}"
    assert folder.compile(text).text == "2 the"


def test_pages_and_chunks_are_items_for_each(folder):
    folder.write({"a.pdf": pdf("first page", "second page"), "b.txt": "some words here\n" * 30})
    paged = folder.compile("each: pages('a.pdf')\nprompt: '{{ item }}'")
    chunked = folder.compile("each: chunk(read('b.txt'), 50)\ntext: '{{ item }}'")
    assert [(item.id, item.messages[-1]["content"]) for item in paged.items] == [
        ("a.pdf:1", "first page"),
        ("a.pdf:2", "second page"),
    ]
    assert len(chunked.items) > 1 and "".join(item.text for item in chunked.items) == folder.read("b.txt")


def test_templates_can_read_git(folder):
    folder.write({"a.txt": "old\n"})
    for command in (["init", "-b", "main"], ["add", "a.txt"], ["commit", "-m", "First"]):
        git(folder.root, *command)
    folder.write({"a.txt": "new\n"})
    text = folder.compile(
        "text: '{{ git.branch() }} {{ git.log()[0].subject }} {{ git.files()[0] }} {{ git.diff() }}'"
    ).text
    assert text.startswith("main First a.txt ") and "+new" in text


def test_cache_control_marks_the_text_up_to_its_block(folder):
    plan = folder.compile("system: []\nprompt: \"{{ def('A', 'long', cacheControl='ephemeral') }}\\nAsk\"")
    first, second = plan.messages[0]["content"]
    assert first["cache_control"] == {"type": "ephemeral"} and "long" in first["text"]
    assert second == {"type": "text", "text": "Ask"}


def test_a_credential_in_an_included_file_is_redacted(folder):
    folder.write({"notes.md": f"Deploy with\n{GITHUB_TOKEN}"})
    plan = folder.compile("""prompt: '{% include "notes.md" %}'""")
    assert GITHUB_TOKEN not in str(plan.messages) and "notes.md:2: a credential was redacted" in plan.notes


def test_a_spec_outside_the_workspace_includes_only_the_files_beside_it(folder):
    folder.write({"../shared/style.md": "Be brief.", "../private.md": "hush"})
    spec = folder.load("system: []\nprompt: '{% include name %}'", "../shared/s.yaml")
    assert spec.compile({"name": "style.md"}).messages[0]["content"] == "Be brief."
    with pytest.raises(promptc.InputError, match="outside"):
        spec.compile({"name": "../private.md"})


def test_a_glob_with_no_folder_filters_a_block_by_name(folder):
    folder.write({"docs/a.md": "kept", "docs/b.md": "left", "docs/c.py": "left"})
    plan = folder.compile("""prompt: '{{ def("F", files, glob=["*.md", "!b.*"]) }}'""", ["docs"])
    assert [file.path for file in plan.seen] == ["docs/a.md"]


def test_a_model_of_a_closed_service_does_not_compile(folder):
    assert "GitHub Models closed" in folder.refusal("model: github:gpt-4o\nprompt: Hi")


@pytest.mark.parametrize(
    ("line", "real_tokens"),
    [("1234567890,2024-01-05\n", 22), ("港の交通量\n", 10), ("Der Hafenverkehr hat deutlich zugenommen\n", 17)],
)
@pytest.mark.parametrize("keys", ["", "flexTokens: 3000\n"])
def test_flex_leaves_room_for_a_tokenizer_that_counts_more(folder, keys, line, real_tokens):
    folder.write({"big.txt": line * 3000})
    spec = keys + """model: local:default\nprompt: '{{ def("F", files, flex=1) }}'"""
    plan = folder.compile(spec, ["big.txt"])
    assert plan.window / 2 < plan.cuts[0].kept_lines * real_tokens < CONTEXT_WINDOW - 512
    assert 0.97 * plan.ceiling <= plan.tokens <= plan.ceiling


def test_flex_fills_the_window_of_a_model_that_is_counted_exactly(folder):
    folder.write({"big.txt": "1234567890\n" * 3000})
    plan = folder.compile("""model: openai:gpt-4\nprompt: '{{ def("F", files, flex=1) }}'""", ["big.txt"])
    assert plan.tokens >= 0.97 * plan.window


@pytest.mark.parametrize("link", ["<a b (1).png>", "a b (1).png", "a%20b%20%281%29.png", "a b (1).png 'Title'"])
def test_an_image_link_is_read_as_editors_write_it(folder, link):
    Image.new("RGB", (9, 9)).save(folder.root / "a b (1).png")
    (part,) = folder.compile(f"system: []\nprompt: |\n  ![x]({link})").messages[0]["content"]
    assert part["image_url"]["url"].startswith("data:image/png")


def test_an_image_in_a_code_span_is_text(folder):
    plan = folder.compile("system: []\nprompt: Write `![alt](path)`, not `<img>`. ![x](https://example.com/a.png) `b`")
    assert [part.get("text") for part in plan.messages[0]["content"]] == [
        "Write `![alt](path)`, not `<img>`.",
        None,
        "`b`",
    ]


@pytest.mark.parametrize("template", ['{{ def("F", files) }}', "{{ files[0].content }}"])
def test_the_users_own_key_is_redacted_whatever_its_shape(folder, monkeypatch, template):
    key = "9b5ad71b2ce5302211f9c61530b329a4"
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", key)
    folder.write({"notes.md": f"Use\n{key}\n"})
    plan = folder.compile(f"prompt: '{template}'", ["notes.md"])
    assert key not in repr(plan) and "notes.md:2: a credential was redacted" in plan.notes
    assert not plan.seen[0].whole


def test_a_system_spec_takes_variables_from_the_caller(folder):
    folder.write({"system.short.genai.yaml": "parameters: {words: 5}\ntext: At most {{ words + 1 }} words."})
    plan = folder.load("system: |\n  system.short\nprompt: Hi").compile({"words": "9"})
    assert plan.messages[0]["content"] == "At most 10 words."


def test_files_that_go_unused_are_named(folder):
    folder.write({"d/a.txt": "a", "d/b.bin": "\0"})
    assert "does not see d/a.txt" in folder.compile("prompt: Hi", ["d/a.txt"]).notes[0]
    assert "d/b.bin: skipped" in folder.compile("""files: d\nprompt: '{{ def("F", files) }}'""").notes[0]


def test_the_user_may_name_a_folder_outside_the_workspace(folder):
    folder.write({"../notes/a.md": "a", "../notes/b.md": "b", "../notes/.env": "A=1"})
    for named in ("../notes", "../notes/*"):
        plan = folder.compile("""prompt: '{{ def("F", files) }}'""", [named, "!../notes/b.md"])
        assert [file.path for file in plan.seen] == [(folder.root.parent / "notes/a.md").as_posix()]


def test_check_finds_bad_options_and_references_without_rendering(folder, cli):
    schema = 'schema: {type: array, items: {$ref: "#/$defs/cty"}, $defs: {city: {type: string}}}'
    folder.write({"d/s.genai.yaml": schema + """\nprompt: '{{ def("F", files, flx=1, keep="end") }}'"""})
    for named in ("d/s", "'d/*.yaml'"):
        out = cli(f"check {named}", code=2).out
        assert "did you mean 'city'" in out and "did you mean 'flex'" in out and "keep must be" in out


def test_a_value_in_dotenv_may_use_only_the_lines_above_it(folder, monkeypatch):
    monkeypatch.setenv("OUTER", "from-the-user")
    folder.write({".env": "NAME=house\nPROMPTC_MODEL_OWN=openai:${NAME}\nCOPY=${OUTER}"})
    spec = folder.load("model: own\nprompt: Hi")
    assert spec.compile().model == "openai:house"
    assert spec.project.settings.get("COPY") == "${OUTER}"
