import io
import sys

import pytest

from promptc.cli.edits import review_edits
from promptc.executor.edits import Edit
from promptc.workspace import Workspace

EDITS = [Edit("a.txt", None, "[bold]one\x1b[2J\n"), Edit("b.txt", None, "two\n")]


class Terminal(io.StringIO):
    def isatty(self):
        return True


def review(folder, edits=EDITS, apply=False, quiet=False):
    applied = [edit.path for edit in review_edits(edits, Workspace(folder), apply=apply, quiet=quiet) if edit.applied]
    assert applied == sorted(path.name for path in folder.glob("*.txt"))
    return applied


def test_without_a_terminal_edits_are_only_previewed(tmp_path, capsys):
    assert review(tmp_path) == []
    out, err = capsys.readouterr()
    assert out == ""
    assert "+++ b/a.txt\n@@ -0,0 +1 @@\n+[bold]one\\x1b[2J\n" in err
    assert "--apply-edits" in err


def test_a_quiet_run_applies_without_a_word(tmp_path, capsys):
    assert review(tmp_path, apply=True, quiet=True) == ["a.txt", "b.txt"]
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize(("typed", "applied"), [("n\nY\n", ["b.txt"]), ("yes\n\n", ["a.txt"]), ("", [])])
def test_a_terminal_gets_colours_and_a_question_for_each_file(tmp_path, monkeypatch, typed, applied):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setattr(sys, "stdin", Terminal(typed))
    monkeypatch.setattr(sys, "stderr", screen := Terminal())
    assert review(tmp_path) == applied
    assert "\x1b[32m+[bold]one\\x1b[2J" in screen.getvalue()
    assert screen.getvalue().count("[y/N]") == 2


def test_a_preview_in_a_log_shows_no_credential(tmp_path, capsys):
    token = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"
    review(tmp_path, [Edit("a.txt", f"{token}\nold\n", f"{token}\nnew\n")])
    err = capsys.readouterr().err
    assert "+new" in err
    assert token not in err


def test_the_running_spec_is_not_edited_whatever_its_name(folder, model, cli):
    folder.write({"job.yaml": "system: system.diff\nprompt: Hi\n"})
    model.replies = ["FILE ./job.yaml:\n```\n<<<<<<< SEARCH\nprompt: Hi\n=======\nprompt: Bye\n>>>>>>> REPLACE\n```"]
    assert "a spec is not edited" in cli("run job.yaml --apply-edits", code=4).err
    assert "Hi" in folder.read("job.yaml")
