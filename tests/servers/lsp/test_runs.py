import pytest
from lsprotocol import types

from tests.support.language_client import Editor


@pytest.fixture
def editor(folder, model):
    with Editor(folder.root) as editor:
        yield editor


def test_a_run_streams_and_gives_findings_and_edits_to_confirm(folder, model, editor):
    folder.write({"fix.genai.yaml": "edits: a.txt\nprompt: |\n  {{ def('F', files) }}", "a.txt": "one\r\ntwo\r\n"})
    model.replies = "::warning file=a.txt,line=2::Too small\n\nFILE a.txt:\n```\none\nthree\n```"
    editor.answers["pick"] = "fix"
    job = {"files": [str(folder.root / "a.txt")]}
    assert editor.ask("promptc/run", job)["edits"] == ["a.txt"]
    assert sum("text" in each for each in editor.progress) > 2
    (finding,) = editor.diagnostics[(folder.root / "a.txt").as_uri()].diagnostics
    assert (finding.message, finding.range.start.line) == ("Too small", 1)
    (hunk,) = editor.edits[0].edit.document_changes[0].edits
    assert (str(hunk.range), hunk.new_text) == ("1:0-2:0", "three\r\n")
    assert editor.edits[0].edit.change_annotations[hunk.annotation_id].needs_confirmation
    assert folder.read("a.txt") == "one\r\ntwo\r\n"

    editor.answers["unsaved"] = job["files"]
    assert "unsaved changes" in editor.ask("promptc/run", job)["error"]
    assert len(editor.edits) == 1


def test_a_specs_python_cannot_print_into_the_protocol_and_is_cancelled(folder, editor):
    code = (
        "import asyncio, os\nasync def f():\n    os.write(1, b'Content-Length: 9\\r\\n\\r\\n')\n"
        "    try:\n        open('started', 'w').close()\n        await asyncio.sleep(600)\n"
        "    finally:\n        open('stopped', 'w').close()\n"
    )
    folder.write({"p.genai.yaml": "python: p.py:f", "p.py": code})
    editor.client.protocol.send_request("promptc/run", {"spec": "p"}, msg_id="slow")
    editor.until((folder.root / "started").exists)
    assert editor.type("promt: a")
    editor.client.protocol.notify("$/cancelRequest", types.CancelParams("slow"))
    editor.until((folder.root / "stopped").exists)


def test_a_turn_can_call_a_tool_of_the_editor(folder, model, editor):
    folder.write({"ask.genai.yaml": "prompt: '{{ question }}'"})
    model.replies = [{"call": "tabs", "with": {"group": 1}}, {"echo": True}]
    editor.answers["tool"] = {"text": "three tabs"}
    tool = {"name": "tabs", "description": "Counts", "inputSchema": {"properties": {"group": {"type": "integer"}}}}
    assert editor.ask("promptc/run", {"turn": {"text": "/run ask how many?"}, "tools": [tool]})["text"] == "three tabs"
    assert editor.questions[0]["input"] == {"group": 1}


def test_a_new_file_is_offered_as_a_creation(folder, editor):
    folder.write({"make.genai.yaml": "text: fresh\nwrite: {to: new/a.txt}"})
    editor.ask("promptc/run", {"spec": "make"})
    creation, change = editor.edits[0].edit.document_changes
    assert (creation.kind, change.edits[0].new_text) == ("create", "fresh\n")
    assert not (folder.root / "new").exists()


def test_no_edit_is_offered_for_a_file_that_changed_during_the_run(folder, model, editor):
    folder.write({"fix.genai.yaml": "prompt: '{{ read(\"a.txt\") }}'\nwrite: {to: a.txt}", "a.txt": "old\n"})
    model.replies = lambda _: folder.write({"a.txt": "theirs\n"}) or "ours"
    assert "changed since it was read" in editor.ask("promptc/run", {"spec": "fix"})["error"]
    assert editor.edits == []


def test_a_fault_goes_when_the_file_that_was_missing_appears(folder, editor):
    assert "unknown tool 'helper'" in editor.type("tools: helper\nprompt: Hi")[0].message
    folder.write({"helper.genai.yaml": "text: Hi"})
    event = types.FileEvent((folder.root / "helper.genai.yaml").as_uri(), types.FileChangeType.Created)
    editor.client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([event]))
    editor.until(lambda: not editor.diagnostics[(folder.root / "s.genai.yaml").as_uri()].diagnostics)
