import pytest

from tests.support.command_line import Folder
from tests.support.language_client import Editor

FILES = {
    "maths.py": 'import os\n\ndef half(n: int):\n    """Halves."""\n',
    "part.md": "Be kind.",
    "other.genai.yaml": "text: '{{ who }}'",
}
STEPS = "parameters: {topic: rain}\nsteps:\n  - id: first\n    text: a\n"


@pytest.fixture(scope="module")
def editor(tmp_path_factory):
    root = tmp_path_factory.mktemp("workspace")
    Folder(root).write(FILES)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PROMPTC_WARM", "0")
        patch.setenv("XDG_CONFIG_HOME", str(root / "config"))
        patch.setenv("PROMPTC_MODEL_SMALL", "openai:gpt-4o-mini")
        with Editor(root) as editor:
            yield editor


@pytest.mark.parametrize(("mark", "end"), [("", "\n"), ("\ufeff", "\r\n"), ("", "\r")])
def test_a_fault_is_placed_in_utf16_and_goes_when_it_is_mended(editor, mark, end):
    text = mark + "{title: 😀, tools: [fs_readfile],\n prompt: hi}\n".replace("\n", end)
    (fault,) = editor.type(text)
    assert "did you mean 'fs_read_file'" in fault.message
    assert str(fault.range) == f"0:{20 + len(mark)}-0:{31 + len(mark)}"
    assert not editor.type(text.replace("readfile", "read_file"))


@pytest.mark.parametrize(
    ("text", "offered", "withheld"),
    [
        ("¦", "prompt", "role"),
        ("title: a\r\ntem¦\r\nprompt: b", "temperature", "title"),
        ("title: a: b\nwrite:\n  ¦\n", "check", "prompt"),
        ("messages:\n  - role: user\n    ¦", "content", "role"),
        ("tools:\n  - mcp: {¦\nprompt: a", "command", "prompt"),
        ("tools: [fetch, fs_¦\nprompt: a", "fs_read_file", "system.files"),
        ("system:\n  - system.¦", "system.files", "fetch"),
        ("model: ¦\nprompt: a", "small", "prompt"),
        ("call: other\nwith:\n  ¦", "who", "prompt"),
        (STEPS + "prompt: |\n  {{ ¦", "first", "item"),
        (STEPS + "prompt: |\n  {{ first.¦ }}", "data", "topic"),
        (STEPS + "    if: ¦", "topic", "first"),
        ("---\ntitle: a\n---\n{% for f in files %}{{ f.¦", "content", "def"),
        ("prompt: |\n  {{ def('A', files, ¦", "flex", "format"),
    ],
)
def test_completion_fits_the_place_even_in_broken_yaml(editor, text, offered, withheld):
    labels = [item.label for item in editor.at("completion", text)]
    assert offered in labels
    assert withheld not in labels


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("pro¦mpt: Hello there", "2 tokens"),
        ("tools: [fs_re¦ad_file]", "tokens in each request"),
        ("system: system.fi¦les", "tokens as written"),
        ("model: sm¦all", "openai:gpt-4o-mini"),
        ("prompt: a {{ gr¦ep('a') }}", "grep(regex, pattern)"),
    ],
)
def test_hover_shows_docs_and_tokens(editor, text, shown):
    assert shown in editor.at("hover", text).contents.value


@pytest.mark.parametrize(
    ("text", "name", "start"),
    [
        ("call: ot¦her", "other.genai.yaml", "0:0"),
        ("python: maths.py:ha¦lf", "maths.py", "2:4"),
        ("prompt: a {% include 'pa¦rt.md' %}", "part.md", "0:0"),
        (STEPS + "prompt: a {{ fir¦st.text }}", "s.genai.yaml", "2:8"),
        (STEPS + "prompt: a {{ to¦pic }}", "s.genai.yaml", "0:13"),
    ],
)
def test_definition_leads_to_where_a_name_is_declared(editor, text, name, start):
    found = editor.at("definition", text)
    assert (found.uri, str(found.range.start)) == ((editor.root / name).as_uri(), start)


def test_the_preview_compiles_unsaved_text_with_blanks_for_missing_values(editor):
    editor.type("model: small\nprompt: Write of {{ topic }}")
    shown = editor.ask("promptc/preview", {"uri": (editor.root / "s.genai.yaml").as_uri()})["text"]
    assert "Write of ⟨topic⟩" in shown
    assert "input tokens" in shown


def test_a_prompty_file_gets_its_faults(editor):
    (fault,) = editor.type("---\nname: A\n---\nuser:\n{{ q | uper }}\n", "p.prompty")
    assert "did you mean 'upper'" in fault.message and fault.range.start.line == 4


def test_a_faulty_test_is_a_fault_as_it_is_for_check(editor):
    (fault,) = editor.type("prompt: Hi\ntests: {description: no check}\n")
    assert fault.range.start.line == 1
