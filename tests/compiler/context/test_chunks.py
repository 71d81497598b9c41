import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from promptc.compiler.context.blocks import define
from promptc.compiler.context.chunks import chunk
from promptc.errors import InputError
from promptc.workspace import File
from tests.support.tokens import count

WORDS = st.sampled_from(["harbour ", "\n", "\n\n", "鬱", "𝔘", " " * 300, "=" * 90, "12345", "/", "'s"])


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.lists(WORDS, max_size=120).map("".join), st.integers(4, 60))
def test_chunks_fit_lose_nothing_and_end_on_line_ends(text, tokens):
    chunks = chunk(text, tokens, "o200k_base")
    assert "".join(map(str, chunks)) == text
    assert all(0 < count(piece.content) <= tokens for piece in chunks)
    assert all(piece.content.endswith("\n") or "\n" not in piece.content for piece in chunks[:-1])


def test_a_chunk_knows_its_place_and_def_numbers_from_there(lay):
    files = [File.from_text(name, "".join(f"row {n}\n" for n in range(1, 11))) for name in ("a.py", "b.py")]
    chunks = chunk(files, 20, "o200k_base")
    assert [(piece.path, piece.line, piece.endLine) for piece in chunks] == [
        (name, first, first + 4) for name in ("a.py", "b.py") for first in (1, 6)
    ]
    layout = lay(define("PART", chunks[1], lineNumbers=True))
    assert layout.blocks[0].text.startswith('PART:\n```python file="a.py" lines="6-10"\n[6] row 6\n')
    assert [(file.path, file.whole) for file in layout.seen] == [("a.py", False)]


@pytest.mark.parametrize(("value", "tokens"), [("a", 0), ("a", "9"), ("a", 9.5), ("a", float("inf")), ({"a": 1}, 9)])
def test_bad_arguments_are_refused(value, tokens):
    with pytest.raises(InputError, match="chunk"):
        chunk(value, tokens, "o200k_base")
