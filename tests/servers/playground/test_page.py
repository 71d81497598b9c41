"""The playground in Chromium."""

import re

from playwright.sync_api import expect

from tests.support.held_model import held_model
from tests.support.model_server import ModelServer
from tests.support.terminal import Terminal

POEM = """\
title: Poem
parameters:
  topic: {type: string, description: What it is about.}
  lines: 4
  rhyme: true
  mood: {enum: [calm, wild], default: calm}
prompt: "{{ lines + 1 }} {{ mood }} {{ 'rhymed' if rhyme else 'free' }} lines on {{ topic }}"
"""


def run(page):
    page.get_by_role("button", name="Run", exact=True).click()


def test_the_messages_and_the_token_bar_follow_the_form(folder, page, url):
    folder.write({"a.genai.yaml": "prompt: Hi", "poem.genai.yaml": POEM})
    page.goto(str(url))
    page.get_by_role("link", name="poem").click()
    expect(page.locator("#preview")).to_contain_text("lines on ⟨topic⟩")
    run(page)
    expect(page.locator("#fault")).to_have_text("Fill in topic.")
    page.get_by_label("topic").press_sequentially("rain")
    expect(page.locator("#preview")).to_contain_text("5 calm rhymed lines on rain")
    share = page.locator(".bar .c1")
    narrow = share.evaluate("node => Number(node.style.flexGrow)")
    page.get_by_label("lines").fill("7")
    page.get_by_label("rhyme").uncheck()
    page.get_by_label("mood").select_option("wild")
    page.get_by_label("topic").fill("<b>rain</b> and many other things")
    expect(page.locator("#preview")).to_contain_text("8 wild free lines on <b>rain</b> and many")
    assert share.evaluate("node => Number(node.style.flexGrow)") > narrow
    page.get_by_label("lines").fill("many")
    expect(page.locator("#fault")).to_contain_text("'lines' must be a number")


def test_an_edited_spec_shows_on_return_and_the_form_keeps_its_values(folder, page, url):
    folder.write({"a.genai.yaml": "prompt: 'Old {{ topic }}'"})
    page.goto(str(url))
    page.get_by_label("topic").fill("rain")
    folder.write(
        {"a.genai.yaml": "parameters: {n: 2}\nprompt: 'New {{ topic }} {{ n }}'", "added.genai.yaml": "text: x"}
    )
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(page.locator("#preview")).to_contain_text("New rain 2")
    expect(page.get_by_role("link", name="added")).to_be_visible()


def test_an_answer_streams_and_can_be_stopped(folder, page, url, monkeypatch):
    folder.write({"a.genai.yaml": "prompt: Hi"})
    with held_model(monkeypatch, "The start", " and **the end**") as release:
        page.goto(str(url))
        expect(page.locator("#preview")).to_contain_text("Hi")
        run(page)
        expect(page.locator("#answer")).to_have_text("The start")
        page.get_by_role("button", name="Stop").click()
        expect(page.locator("#status")).to_have_text("Stopped")
        assert release.dropped.wait(30)
        release.set()
        run(page)
        expect(page.locator("#answer strong")).to_have_text("the end")


def test_diagrams_are_drawn_and_an_answers_html_neither_runs_nor_loads(folder, model, page, url):
    folder.write({"a.genai.yaml": "prompt: Hi"})
    with ModelServer() as other:
        tag = f"<img src='{other.origin}/a.png' onerror='top.ran=1'>"
        model.replies = (
            f"<script>top.ran=1</script> {tag} ![x]({other.origin}/b.png) [y](javascript:top.ran=1)\n\n"
            "```mermaid\ngraph LR\n  A[Spec] --> B[Plan]\n```\n"
            f'```mermaid\n%%{{init: {{"htmlLabels": true}}}}%%\ngraph LR\n  A["{tag}"] --> B\n```\n'
            "```mermaid\nsequenceDiagram\n  A->>B: hello\n```\n"
            "```mermaid\nnot a diagram\n```"
        )
        page.goto(str(url))
        run(page)
        expect(page.locator("#answer .note")).to_contain_text("cannot be drawn")
        expect(page.locator("#answer")).to_contain_text("<script>top.ran=1</script>")
        images = page.locator("#answer img")
        assert images.evaluate_all("all => all.map(image => image.naturalWidth > 100)") == [True] * 3
        assert "Plan" in images.first.get_attribute("src")
        assert page.evaluate("window.ran") is None and other.connections == []
        expect(page.locator("#answer a[href^=javascript]")).to_have_count(0)
        assert page.frames[1].evaluate("origin") == "null"


def test_the_trace_is_a_tree_and_edits_wait_for_a_click(folder, model, page, url):
    spec = (
        "files: a.txt\ntools: {name: helper, parameters: {q: x}, prompt: '{{ q }}'}\nprompt: \"{{ def('F', files) }}\""
    )
    folder.write({"a.genai.yaml": spec, "a.txt": "old\n"})
    model.replies = [{"call": "helper", "with": {"q": "how?"}}, "like so", "FILE a.txt:\n```\n<i>new</i>\n```"]
    page.goto(str(url))
    run(page)
    expect(page.locator("#status")).to_contain_text("30 in, 15 out")
    page.get_by_role("tab", name="Trace").click()
    expect(page.locator("#trace > .span > details > summary i")).to_have_text(["model", "tool", "model"])
    page.locator("#trace .children summary").click()
    expect(page.locator("#trace .children .message").last).to_contain_text("like so")
    page.get_by_role("tab", name="Edits").click()
    expect(page.locator("#edits :is(.removed, .added)")).to_have_text(["-old", "+<i>new</i>"])
    assert folder.read("a.txt") == "old\n"
    page.get_by_role("button", name="Apply").click()
    expect(page.locator("#edits")).to_contain_text("Wrote a.txt")
    assert folder.read("a.txt") == "<i>new</i>\n"


def test_test_results_and_failed_runs_say_why(folder, model, page, url):
    tests = "tests: [{description: greets, keywords: Hello}, {description: parts, keywords: Goodbye}]"
    folder.write({"a.genai.yaml": f"prompt: Hi\n{tests}"})
    page.goto(str(url))
    page.get_by_role("button", name="Run tests").click()
    expect(page.locator("#tests summary i")).to_have_text(["passed", "failed"])
    expect(page.locator("#tests details.bad")).to_contain_text(re.compile("parts.*Goodbye.*Hello"))
    model.replies = {"status": 400, "text": "no such thing"}
    run(page)
    expect(page.locator("#answer .error")).to_contain_text("no such thing")


def test_the_same_turns_give_the_same_requests_in_the_terminal_and_the_playground(folder, model, page, url, tmp_path):
    own = "prompt: \"{{ question }} {{ defData('H', vars['copilot.history']) }} {{ def('F', files) }}\""
    folder.write({"own.genai.yaml": own, "a.py": "tide = 1\n"})
    turns = ["What is in @a.py?", "/run own and now @a.py", "Thanks"]
    with Terminal("chat", "assistant", state=tmp_path / "state") as terminal:
        for turn in turns:
            terminal.say(turn, prompt="assistant>")
            terminal.expect("Hello")
        assert terminal.leave() == 0
    page.goto(str(url))
    page.get_by_role("link", name="Chat").click()
    for number, turn in enumerate(turns, 1):
        page.get_by_label("message", exact=True).fill(turn)
        run(page)
        expect(page.locator("#answer .markdown")).to_have_count(number)
        expect(page.get_by_label("message", exact=True)).to_have_value("")
    assert model.requests[:3] == model.requests[3:] and "tide = 1" in str(model.requests[1])
