import io

import pytest

from tests.support.held_model import held_model
from tests.support.terminal import Terminal

ASKS = "system: []\nprompt: '{{ question }} {{ def(\"FILE\", files, ignoreEmpty=true) }}'"


@pytest.fixture
def chat(folder, tmp_path):
    return lambda *arguments: Terminal("chat", *arguments, state=tmp_path / "state")


def asked(model):
    return model.requests[-1]["messages"][-1]["content"]


def test_the_user_picks_once_and_later_turns_carry_the_history(chat, model):
    model.replies = ["A **bold** Vec<T> \x1b]0;title\x07 reply", "Second reply"]
    with chat() as terminal:
        terminal.say("first question")
        terminal.expect("1  assistant")
        terminal.say("", prompt="Which spec?")
        terminal.expect("A bold Vec<T>")
        terminal.say("second question", prompt="assistant>")
        terminal.expect("Second reply")
        assert "content: first question" in asked(model) and "**bold**" in asked(model)
        terminal.say("/clear")
        terminal.say("third question")
        terminal.expect("Second reply")
        assert "first question" not in asked(model)
        assert terminal.leave() == 0
    assert "\x1b[1mbold" in terminal.raw and "\x1b]0;" not in terminal.raw


def test_an_answer_shows_while_it_arrives_and_ctrl_c_stops_only_the_answer(chat, monkeypatch):
    with held_model(monkeypatch, "# Title\n\nThe start", " and the end") as release, chat("assistant") as terminal:
        terminal.say("one")
        terminal.expect("The start")
        terminal.type("\x03")
        terminal.expect("stopped")
        assert release.dropped.wait(30)
        terminal.say("two")
        terminal.expect("The start")
        release.set()
        terminal.expect("The start and the end")
        assert terminal.leave() == 0


def test_tab_completes_ids_and_files_and_history_outlives_the_chat(chat, folder, model):
    with chat() as terminal:
        terminal.say("/nope")
        folder.write({"explain.genai.yaml": ASKS, "src/harbour.py": "tide = 1\n"})
        terminal.expect("cannot follow")
        terminal.expect(">")
        terminal.type("/run expl\t")
        terminal.expect("ain")
        terminal.type(" see @harb\t")
        terminal.expect("our.py")
        terminal.type("\r")
        terminal.expect("Hello")
        assert terminal.leave() == 0
    assert asked(model).startswith("see @src/harbour.py") and "tide = 1" in asked(model)
    with chat() as terminal:
        terminal.expect(">")
        terminal.type("\x1b[A")
        terminal.expect("/run explain see @src/harbour.py")


def test_an_edit_is_written_only_when_approved_and_a_failure_does_not_end_the_chat(chat, folder, model):
    folder.write({"a.txt": "old\n"})
    model.replies = [{"status": 400, "text": "no such thing"}, "FILE a.txt:\n```\nnew\n```"]
    with chat("assistant") as terminal:
        terminal.say("change @a.txt")
        terminal.expect("no such thing")
        for answer, content in [("n", "old\n"), ("y", "new\n")]:
            terminal.say("change @a.txt", prompt="assistant>")
            terminal.expect("+new")
            terminal.say(answer, prompt="Change a.txt? [y/N]")
            terminal.say("/help", prompt="assistant>")
            terminal.expect("/exit")
            assert folder.read("a.txt") == content


def test_piped_lines_are_turns_whose_edits_are_never_written(cli, folder, model, monkeypatch):
    model.replies = ["one", "FILE a.txt:\n```\nnew\n```"]
    monkeypatch.setattr("sys.stdin", io.StringIO("first\n\nsecond\ny\n/exit\nunsent\n"))
    done = cli("chat assistant")
    assert done.out.startswith("one\nFILE a.txt") and len(model.requests) == 3
    assert "not written" in done.err and not (folder.root / "a.txt").exists()


def test_a_pipe_cannot_pick_and_an_unknown_spec_fails_at_once(cli, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("hello\n"))
    assert "promptc chat assistant" in cli("chat", code=2).err
    assert "did you mean 'assistant'" in cli("chat asistant", code=2).err
