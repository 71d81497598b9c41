import io

import pytest
from rich.console import Console

from promptc.chat import live_markdown

ANSWER = "Title\n=====\n\n1. one\n\n2. two\n\n```py\na = 1\n\nb = 2\n```\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\nEnd <b>."


@pytest.mark.parametrize("size", [1, 7])
def test_an_answer_looks_the_same_however_it_is_cut_into_pieces(monkeypatch, size):
    monkeypatch.setattr(live_markdown, "monotonic", lambda: 0.0)
    monkeypatch.setattr(live_markdown, "_REDRAW_SECONDS", 0)

    def shown(pieces):
        answer = live_markdown.LiveMarkdown(Console(file=(out := io.StringIO()), width=40))
        for piece in pieces:
            answer.add(piece)
        answer.flush()
        return [line.rstrip() for line in out.getvalue().splitlines() if line.strip()]

    whole = shown([ANSWER])
    assert shown(ANSWER[at : at + size] for at in range(0, len(ANSWER), size)) == whole
    assert whole[-1] == "End <b>." and "```" not in "".join(whole)
