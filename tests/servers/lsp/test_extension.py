"""The built extension: its chat handler under a stand-in for `vscode`, and the rest in code-server."""

import io
import json
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.servers.playground.conftest import api, browser, url  # noqa: F401

EXTENSION = Path(__file__).parents[3] / "editors" / "vscode"
PROMPTC = str(Path(sys.executable).with_name("promptc"))

pytestmark = pytest.mark.skipif(not (EXTENSION / "promptc.vsix").exists(), reason="the extension is not packed")


def chat_turn(program, **turn):
    command = ["node", EXTENSION / "test" / "chat-turn.cjs", program, json.dumps(turn)]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True, timeout=90).stdout)


def test_one_turn_gives_one_request_in_editor_terminal_and_playground(folder, model, cli, api, monkeypatch):  # noqa: F811
    folder.write({"a.txt": "Some words"})
    turn = chat_turn(PROMPTC, command="run", prompt="assistant see @a.txt", files=[str(folder.root / "a.txt")])
    assert "Hello" in turn["shown"], turn
    monkeypatch.setattr(sys, "stdin", io.StringIO("/run assistant see @a.txt\n"))
    cli("chat")
    api.post("run", json={"turn": {"text": "/run assistant see @a.txt"}})
    editor, terminal, playground = ({k: v for k, v in r.items() if "stream" not in k} for r in model.requests)
    assert editor == terminal == playground
    assert "Some words" in str(editor["messages"])


def test_an_untrusted_workspace_starts_nothing(folder):
    turn = chat_turn("no-such-program", prompt="hi", trusted=False)
    assert "until you trust" in turn["result"]["errorDetails"]["message"]


@pytest.fixture
def code_server(folder, model, tmp_path):
    if not (program := shutil.which("code-server")):
        pytest.skip("code-server is not on PATH")
    data = tmp_path / "code-server"
    settings = {"promptc.path": PROMPTC, "telemetry.telemetryLevel": "off", "extensions.autoCheckUpdates": False}
    settings |= {"workbench.startupEditor": "none", "workbench.secondarySideBar.defaultVisibility": "hidden"}
    for scope in ("User", "Machine"):
        (data / scope).mkdir(parents=True)
        (data / scope / "settings.json").write_text(json.dumps(settings))
    command = [program, "--user-data-dir", data, "--extensions-dir", data / "extensions"]
    with pytest.MonkeyPatch.context() as patch:
        # It needs the Node that is installed beside it.
        patch.setenv("PATH", str(Path(program).parent), prepend=os.pathsep)
        patch.setenv("EXTENSIONS_GALLERY", "{}")
        patch.setenv("XDG_DATA_HOME", str(data))
        subprocess.run([*command, "--install-extension", EXTENSION / "promptc.vsix"], check=True)
        command += ["--bind-addr", "127.0.0.1:0", "--auth", "none", "--disable-telemetry", "--disable-update-check"]
        command += ["--disable-workspace-trust"]
        process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, start_new_session=True)
    try:
        yield next(found[0] for line in process.stdout if (found := re.search(r"http://127\.0\.0\.1:\d+", line)))
    finally:
        os.killpg(process.pid, signal.SIGTERM)
        process.wait()


def test_vs_code_shows_faults_messages_findings_and_edits(folder, model, code_server, browser, tmp_path):  # noqa: F811
    from playwright.sync_api import expect

    folder.write({"fix.genai.yaml": "edits: a.txt\nfiles: a.txt\nprompt: |\n  {{ def('F', files) }}\n"})
    folder.write({"a.txt": "one\ntwo\n"})
    model.replies = "::warning file=a.txt,line=2::Too small\n\nFILE a.txt:\n```\none\nthree\n```"
    page = browser.new_page(viewport={"width": 1440, "height": 860})
    page.route(lambda address: not address.startswith(code_server), lambda route: route.abort())
    try:
        page.goto(f"{code_server}/?folder={folder.root}")
        page.get_by_role("treeitem", name="fix.genai.yaml").dblclick()
        page.get_by_role("button", name="Show compiled messages").click()
        expect(page.locator(".view-line", has_text="input tokens").or_(page.get_by_text("══")).first).to_be_visible()
        page.locator(".view-line", has_text="edits:").first.click()
        page.keyboard.press("Control+End")
        page.keyboard.insert_text("promt: 1")
        expect(page.locator(".squiggly-error").first).to_be_visible()
        expect(page.locator(".view-line", has_text="did you mean").first).to_be_visible()
        page.keyboard.press("Shift+Home")
        page.keyboard.press("Backspace")
        page.get_by_role("button", name="Run spec").first.click()
        expect(page.locator(".bulk-edit-panel").get_by_text("three")).to_be_visible()
        assert folder.read("a.txt") == "one\ntwo\n"
        page.screenshot(path=tmp_path / "edits.png")
        page.locator(".bulk-edit-panel input[type=checkbox]").first.click()
        page.get_by_role("button", name="Apply", exact=True).click()
        page.get_by_role("treeitem", name="a.txt").first.dblclick()
        expect(
            page.locator(".editor-instance[data-mode-id=plaintext] .view-line", has_text="three").first
        ).to_be_visible()
        page.locator("#status\\.problems").click()
        expect(page.locator(".markers-panel").get_by_text("Too small")).to_be_visible()
    finally:
        page.screenshot(path=tmp_path / "last.png")
        page.close()
