import pytest

import promptc
from promptc.chat.mentions import mentioned_files
from promptc.chat.turn import ChooseSpecError, Turn, plan_turn
from promptc.compiler.scope import Project
from promptc.errors import InputError
from promptc.workspace import File

TOKEN = "ghp_" + "aB3x" * 9
SHOWS_ALL = """\
system: []
prompt: |
  {{ question }}|{{ vars["copilot.editor"] }}|{{ vars["copilot.selection"] }}
  {% for entry in vars["copilot.history"] %}{{ entry.role }}={{ entry.content }} {% endfor %}
  {% for file in files %}{{ file.path }}={{ file.content }}{% endfor %}
"""


def plan(text="why?", **fields):
    return plan_turn(Turn(text, **fields), Project.open())


def sent(text="why?", **fields):
    return plan(text, **fields).messages[-1]["content"]


def test_a_turn_passes_its_question_editor_selection_history_and_files(folder):
    folder.write({"s.genai.yaml": SHOWS_ALL, "a.txt": "A"})
    history = [{"role": "user", "content": "before"}]
    files = [File.from_text("unsaved.txt", "B"), "a.txt"]
    text = sent("/run s what\nnow", editor="E", selection="S", history=history, files=files)
    assert text.split() == ["what", "now|E|S", "user=before", "unsaved.txt=Ba.txt=A"]


def test_run_wins_over_the_pick_and_the_pick_over_copilotchat(folder):
    folder.write({f"{name}.genai.yaml": "prompt: '{{ question }}'" for name in ("a", "b", "copilotchat")})
    assert [plan("/run a x", spec="b").id, plan(spec="b").id, plan().id] == ["a", "b", "copilotchat"]
    assert sent("/running late") == "/running late"


@pytest.mark.parametrize(("text", "more"), [("why?", {}), ("/run", {"copilotchat.genai.yaml": "prompt: Hi"})])
def test_with_no_spec_named_the_user_picks_from_a_list_that_starts_with_the_assistant(folder, text, more):
    folder.write({"a.genai.yaml": "prompt: Hi", "broken.genai.yaml": "promt: Hi", **more})
    with pytest.raises(ChooseSpecError) as caught:
        plan(text)
    ids = [choice.id for choice in caught.value.choices]
    assert ids[:2] == ["assistant", "a"] and "broken" not in ids


def test_what_is_empty_leaves_defaults_in_place(folder):
    spec = (
        "parameters: {question: usual, copilot.editor: none}\nprompt: '{{ question }} {{ vars[\"copilot.editor\"] }}'"
    )
    folder.write({"s.genai.yaml": spec})
    assert sent("/run s") == "usual none"


def test_a_missing_question_is_an_error_and_an_unused_one_a_note(folder):
    folder.write({"s.genai.yaml": "prompt: Hi"})
    with pytest.raises(InputError, match="assistant needs a question"):
        plan("/run assistant")
    assert "does not use 'question'" in plan("/run s hello").notes[0]


@pytest.mark.parametrize("selection", [f"key = '{TOKEN}'", TOKEN[8:]])
def test_credentials_in_the_editor_and_selection_are_redacted_even_when_selected_in_part(folder, selection):
    compiled = plan(spec="assistant", editor=f"port = 80\r\nkey = '{TOKEN}'\r\n", selection=selection)
    assert "port = 80" in str(compiled.messages) and "aB3x" not in str(compiled.messages)
    assert len(compiled.notes) == 2


def test_a_protected_file_in_the_editor_is_not_sent(folder):
    compiled = plan(spec="assistant", editor="COLOUR=teal", selection="teal", editor_path=str(folder.root / ".env"))
    assert "teal" not in str(compiled.messages) and "protected" in compiled.notes[0]


def test_an_answer_may_replace_the_open_file_only_when_it_saw_all_that_is_on_disk(folder, model):
    texts = {"saved": "a\r\nb\r\n", "secret": f"key = '{TOKEN}'\n", "long": "some words here\n" * 9000}
    folder.write(texts)

    def edits(name, editor):
        model.replies = f"FILE {name}:\n```\nnew\n```"
        return promptc.run(plan(spec="assistant", editor=editor, editor_path=name)).edits

    assert edits("saved", texts["saved"])[0].after == "new\r\n"
    for name, editor in [("saved", "a\n"), ("secret", texts["secret"]), ("long", texts["long"])]:
        with pytest.raises(promptc.RefusedError, match="cannot be replaced whole"):
            edits(name, editor)


@pytest.mark.parametrize(
    ("file", "cause"),
    [(".env", "protected"), (File.from_text("a/.env", "A=1"), "protected"), ("../out.txt", "outside"), ("-", "-")],
)
def test_a_reference_cannot_be_protected_outside_or_standard_input(folder, file, cause):
    folder.write({".env": "A=1", "../out.txt": "hush"})
    with pytest.raises(InputError, match=cause):
        plan(spec="assistant", files=[file])


def test_the_assistant_has_every_agent_and_safety_spec_and_no_empty_block(folder):
    from promptc.spec.library import built_in_paths

    compiled = plan(spec="assistant")
    wanted = {name for name in built_in_paths() if name.startswith(("system.agent_", "system.safety_"))}
    assert wanted <= {use.id for use in compiled.system}
    assert [block.name for block in compiled.blocks] == ["QUESTION"] and compiled.ceiling == 20_000


def test_the_assistant_sees_the_last_ten_turns(folder):
    history = [{"role": role, "content": f"{role}-{n:02}"} for n in range(12) for role in ("user", "assistant")]
    text = sent(spec="assistant", history=history)
    assert "user-02" in text and "assistant-11" in text and "assistant-01" not in text


@pytest.mark.parametrize("model", ["openai:gpt-4o", "local:smollm2"])
def test_the_assistant_shares_any_window_by_weight(folder, model):
    long = "".join(f"line number {n}\n" for n in range(10_000))
    folder.write({"a.txt": long})
    history = [{"role": "user", "content": long}, {"role": "assistant", "content": "the newest"}]
    compiled = plan_turn(Turn("why?", history, long, long, ["a.txt"], "assistant"), Project.open(), model)
    sizes = {block.name: len(block.text) for block in compiled.blocks}
    assert compiled.tokens <= compiled.ceiling <= 20_000
    assert sizes["SELECTION"] > sizes["EDITOR"] > 2 * sizes["FILE"] and "the newest" in str(compiled.messages)


def test_an_agent_without_its_key_says_so_and_the_chat_goes_on(folder, model):
    search = {"call": "retrieval_web_search", "with": {"query": "rain"}}
    model.replies = [{"call": "agent_web", "with": {"query": "rain"}}, search, {"echo": True}]
    assert "TAVILY_API_KEY" in promptc.run(plan(spec="assistant")).text


def test_a_turn_is_read_from_json():
    turn = Turn.from_json({"text": "x", "editorPath": "a", "spec": None, "files": ["a", {"path": "b", "content": "B"}]})
    assert (turn.text, turn.editor_path, turn.spec, turn.files[0], turn.files[1].content) == ("x", "a", None, "a", "B")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ([], "JSON object"),
        ({"txt": "x"}, "did you mean 'text'"),
        ({"text": 1}, "'text' is text"),
        ({"files": "a"}, "'files' is a list"),
        ({"history": [{"role": "user"}]}, "'role' and 'content'"),
    ],
)
def test_a_malformed_turn_is_refused(data, cause):
    with pytest.raises(InputError, match=cause):
        Turn.from_json(data)


def test_only_what_names_files_counts_as_a_mention(folder):
    folder.write({"a.py": "", "my notes.txt": "", "src/b.py": ""})
    notes = []
    text = 'Is @a.py, or (@"my notes.txt") like @src/*.py? Ask me@a.py of @property and @gone.py.'
    assert mentioned_files(text, Project.open(), notes.append) == ["a.py", "my notes.txt", "src/*.py"]
    assert notes == ["there is no file gone.py, so it is sent as text"]
