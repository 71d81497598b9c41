import base64
import io
import subprocess
import sys

import pytest
from PIL import Image

from promptc.compiler.tokens import count_request, count_text, cut_text, surely_fits
from promptc.request import ToolSchema
from tests.support.tokens import count

O200K = "o200k_base"
SAMPLE = "We'LL see HTTPServer's 1234567 <|endoftext|>\r\n\t港の交通量 🚢 e\u0301 x = {'a': [0]};\n// ok  \n\n  \ud800 "


def says(content, **more):
    return [{"role": "user", "content": content, **more}]


def picture(width, height, **more):
    Image.new("L", (width, height)).save(raw := io.BytesIO(), "PNG")
    url = f"data:image/png;base64,{base64.b64encode(raw.getvalue()).decode()}"
    return says([{"type": "image_url", "image_url": {"url": url, **more}}])


@pytest.mark.parametrize("encoding", [O200K, "cl100k_base"])
@pytest.mark.parametrize("times", [0, 1, 5000])
def test_counts_are_tiktokens_own(encoding, times):
    assert count_text(SAMPLE * times, encoding) == count(SAMPLE * times, encoding)


def test_counting_needs_neither_litellm_nor_the_environment():
    code = (
        "import os, sys; from promptc.compiler.tokens import count_text; before = dict(os.environ);"
        "print(count_text('hello world', 'cl100k_base'), 'litellm' in sys.modules, os.environ == before)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["2", "False", "True"]


def test_a_run_of_a_million_spaces_is_counted():
    assert count_text(" " * 1_100_000, O200K) == pytest.approx(1_100_000 / 128, rel=0.01)


def test_a_request_counts_messages_calls_tools_and_schema():
    plain = count_request(says("hello world"), (), None, O200K)
    assert plain == 2 + 4 + 3
    assert count_request(says([{"type": "text", "text": "hello world"}]), (), None, O200K) == plain
    words = "word " * 100
    for messages, tools, schema in [
        (says("hello world", tool_calls=[{"function": {"arguments": words}}]), (), None),
        (says("hello world"), [ToolSchema("f", words, {})], None),
        (says("hello world"), (), {"description": words}),
    ]:
        total = count_request(messages, tools, schema, O200K)
        assert plain + 100 < total < plain + 130
        assert not surely_fits(messages, tools, schema, total - 1)
        assert surely_fits(messages, tools, schema, 700)


def test_an_image_counts_by_its_size():
    pictures = [picture(900, 900, detail="low"), picture(64, 64), picture(1000, 1000), picture(2048, 2048)]
    assert [count_request(messages, (), None, O200K) - 7 for messages in pictures] == [85, 255, 1333, 1600]
    assert not surely_fits(pictures[-1], (), None, 1606)


def test_sure_fit_counts_bytes_not_characters():
    assert not surely_fits(says("𝔘" * 100), (), None, 200)


def test_a_cut_falls_on_a_line_end_and_is_marked():
    text = "".join(f"row {n}\n" for n in range(100))
    assert cut_text(text, 400, O200K) == (text, False)
    assert cut_text(text, 17, O200K) == ("row 0\nrow 1\n[... the rest is cut]", True)
    assert cut_text(text, 17, O200K, "tail") == ("[... the start is cut]\nrow 98\nrow 99\n", True)


@pytest.mark.parametrize("keep", ["head", "tail"])
@pytest.mark.parametrize("line", ["鬱𝔘" * 5000, "word " * 5000, "=" * 300_000], ids=["rare", "words", "run"])
def test_a_long_line_is_cut_inside_between_characters(keep, line):
    text, was_cut = cut_text(f"Title\n{line}\nEnd", 300, O200K, keep)
    assert was_cut
    assert "\ufffd" not in text
    assert 290 <= count(text) <= 300


@pytest.mark.parametrize("tokens", range(10))
def test_even_the_mark_stays_within_the_limit(tokens):
    assert count(cut_text("word " * 50, tokens, O200K)[0]) <= tokens
