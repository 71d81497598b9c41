"""The parts of the language that the jobs lean on, by themselves."""

import pytest

from promptc.compiler.answer_text import AnswerText


@pytest.mark.parametrize(
    "text",
    ['"a" and "b"', "`a` or `b`", "Run this:\n```\nls\n```", "```\na\n```\nThen more.", "```\nnever closed", '"'],
)
def test_bare_keeps_quotes_and_fences_that_are_part_of_the_text(text):
    assert AnswerText(text).bare == text


def test_skip_in_each_skips_the_task_and_an_empty_list_does_not(folder):
    assert folder.run("each: '[] or skip(1)'\ntext: a").finish_reason == "skipped"
    assert folder.run("each: '[]'\ntext: a").finish_reason == "stop"


def test_step_that_needs_no_model_is_filled_in_by_compile(folder):
    plan = folder.compile("""steps: [{id: a, text: '{"n": 7}'}]\nprompt: 'Say {{ a.data.n }}'""")
    assert (plan.pending, plan.messages[-1]["content"]) == (False, "Say 7")


def test_schema_can_come_from_an_earlier_answer(folder, model):
    model.replies = ["red", '{"colour": "blue"}', '{"colour": "red"}']
    spec = """steps: [{id: a, prompt: Pick}]\nschema: '{"colour": {"enum": [a.text]}}'\nprompt: Again"""
    assert folder.run(spec).data == {"colour": "red"}


def test_chunk_repeats_a_heading_only_within_its_own_file(folder):
    folder.write({"a.md": "# A\n" + "one two\n" * 9, "b.md": "three\n"})
    spec = "each: chunk(files, 12, repeat='# ')\ntext: '{{ item.content[:3] }}'"
    *first, last = folder.run(spec, ["a.md", "b.md"]).data
    assert (first, last) == (["# A"] * 3, "thr")
