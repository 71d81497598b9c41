import random
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from promptc.compiler import tokens
from promptc.compiler.context.blocks import define, define_data
from promptc.compiler.pieces import Role
from promptc.errors import InputError
from promptc.request import ToolSchema
from promptc.workspace import File
from tests.support.tokens import count

SCRIPTS = [
    "the harbour saw more traffic than on any day before",
    "港の交通量 は 昨日より 増えました。 鬱蒼",
    "движение в порту выросло",
    "حركة الميناء زادت",
    "🚢 👩‍👩‍👧 𝔘𝔫𝔦 ⚓",
    "def f(x): ``` `````` // /usr <|endoftext|> \t 1234567 {'a': [0]} ===",
]


def report(lines, word="Line"):
    return "".join(f"{word} {n} of a long report on harbour traffic.\n" for n in range(1, lines + 1))


def random_text(rng):
    words, joint = rng.choice(SCRIPTS).split(" "), rng.choice([" ", " ", ""])
    width, size = rng.choice([1, 8, 8, 60, 3000]), rng.choice([2, 20, 200, 3000])
    return "x" + "".join(rng.choice(words) + ("\n" if rng.randrange(width) == 0 else joint) for _ in range(size))


def random_pieces(rng):
    pieces = [Role("system"), "Be brief.", Role("user")][: rng.choice([0, 3])]
    for number in range(rng.randint(1, 5)):
        texts = [random_text(rng) for _ in range(rng.choice([1, 1, 3, 30]))]
        value = rng.choice([texts, [File.from_text(f"src/{n}.txt", text) for n, text in enumerate(texts)]])
        options = {
            "flex": rng.choice([0.01, 1, 1, 4, 5, 100]),
            "keep": rng.choice(["head", "tail"]),
            "lineNumbers": rng.random() < 0.3,
            "maxTokens": rng.choice([None, None, None, 20, 500]),
            "sliceHead": rng.choice([None, None, None, 20]),
        }
        pieces += [rng.choice(["", "\n", "Look: ", "\n\n/"]), define(f"B{number}", value, **options)]
    return [*pieces, rng.choice(["", " Now answer.", "\n"])]


@settings(derandomize=True, deadline=None, max_examples=120)
@given(st.integers(0, 2**32), st.integers(500, 12_000), st.sampled_from(["o200k_base", "cl100k_base"]))
def test_the_ceiling_holds_and_is_used_when_something_is_cut(lay, seed, ceiling, encoding):
    layout = lay(*random_pieces(random.Random(seed)), ceiling=ceiling, encoding=encoding)
    used = sum(count(message["content"], encoding) for message in layout.messages)
    total = used + 3 + 4 * len(layout.messages)
    assert total <= ceiling
    if any(cut.reason == "flex" for cut in layout.cuts):
        assert (used if ceiling >= 1000 else total) >= 0.97 * ceiling


@pytest.mark.parametrize("ceiling", range(12, 200, 7))
def test_a_tiny_ceiling_still_holds(lay, ceiling):
    files = [File.from_text(f"{n}.txt", report(30)) for n in range(4)]
    layout = lay("Read.", define("A", files, flex=1), define("B", report(50), flex=2), ceiling=ceiling)
    assert count(layout.messages[0]["content"]) + 7 <= ceiling
    assert len(layout.cuts) == 5


def test_blocks_share_by_weight_and_end_on_whole_lines(lay):
    layout = lay(*(define(f"B{weight}", report(3000), flex=weight) for weight in (1, 4, 5)), ceiling=10_000)
    assert [count(block.text) for block in layout.blocks] == pytest.approx([1000, 4000, 5000], abs=30)
    assert all(block.text.endswith("traffic.\n[... the rest is cut]\n```") for block in layout.blocks)


def test_what_small_blocks_leave_goes_to_the_large_one(lay):
    big = File.from_text("big.txt", report(6000))
    layout = lay(define("FILE", big, flex=1), define("A", "short", flex=4), define("B", "s", flex=5), ceiling=20_000)
    assert count(layout.blocks[0].text) > 19_900
    (cut,) = layout.cuts
    assert f"Line {cut.kept_lines} of a long report on harbour traffic.\n[..." in layout.blocks[0].text
    assert layout.notes == (f"FILE: cut to fit flexTokens: big.txt ({cut.kept_lines:,} lines kept)",)


def test_the_files_of_a_block_get_equal_shares_and_small_ones_stay_whole(lay):
    files = [File.from_text(f"{n}.txt", report(lines)) for n, lines in enumerate([900, 3, 5000, 400])]
    layout = lay(define("FILE", files, flex=1), ceiling=3000)
    kept = [cut.kept_lines for cut in layout.cuts]
    assert max(kept) - min(kept) <= 2
    assert [file.whole for file in layout.seen] == [False, True, False, False]


def test_a_request_that_just_fits_is_not_cut(lay):
    pieces = ["Read", define("A", report(40), flex=1), "and", define("B", report(30), flex=9), "then answer."]
    whole = lay(*pieces)
    size = count(whole.messages[0]["content"]) + 7
    assert lay(*pieces, ceiling=size) == whole
    assert lay(*pieces, ceiling=size - 1).cuts


def test_files_without_a_useful_share_are_left_out_named_and_never_read(lay, on_disk):
    files = [on_disk(f"{n:03}.txt", report(80)) for n in range(200)]
    layout = lay(define("FILE", files, flex=1), ceiling=2000)
    left_out = [cut.path for cut in layout.cuts if cut.left_out]
    assert left_out == [file.path for file in files[-len(left_out) :]]
    assert f'[{len(left_out)} left out for lack of room: "{left_out[0]}"' in layout.blocks[0].text
    assert layout.notes[1].endswith(f"{left_out[7]} and {len(left_out) - 8} more")
    assert min(cut.kept_lines for cut in layout.cuts if not cut.left_out) >= 4
    assert sum(file.was_read for file in files) <= 200 - len(left_out) + 3
    assert [file.path for file in layout.seen if not file.whole] == [file.path for file in files]


@pytest.mark.parametrize(
    ("keep", "kept", "lost"), [("head", "Line 1 ", "Line 40000 "), ("tail", "Line 40000 ", "Line 1 ")]
)
def test_only_one_end_of_a_large_file_is_read(lay, on_disk, keep, kept, lost):
    layout = lay(define("LOG", on_disk("a.log", report(40_000)), flex=1, keep=keep), ceiling=600)
    assert kept in layout.blocks[0].text
    assert lost not in layout.blocks[0].text
    assert layout.seen[0].sha256 is None


def test_a_tail_keeps_true_line_numbers(show):
    text = show(define("LOG", report(5000), flex=1, keep="tail", lineNumbers=True), ceiling=2000)
    pairs = re.findall(r"\[(\d+)\] Line (\d+)", text)
    assert pairs[-1] == ("5000", "5000")
    assert all(number == line for number, line in pairs)


def test_the_tail_of_a_table_keeps_its_header(show):
    table = File.from_text("t.csv", "id,port\n" + "".join(f"{n},Oslo\n" for n in range(5000)))
    assert "id,port\n[... the start is cut]\n4" in show(define("T", table, flex=1, keep="tail"), ceiling=2000)


def test_tools_and_schema_are_counted_first(lay):
    tools, schema = [ToolSchema("look", report(30), {"type": "object"})], {"description": report(20)}
    layout = lay(define_data("D", list(range(3000)), flex=1), ceiling=2000, tools=tools, schema=schema)
    assert 1940 <= tokens.count_request(layout.messages, tools, schema, "o200k_base") <= 2000


def test_images_without_room_are_left_out_and_text_takes_their_place(lay, tmp_path):
    Image.new("RGB", (1000, 1000)).save(tmp_path / "p.png")
    files = [*(File(f"{n}.png", tmp_path / "p.png") for n in range(3)), File.from_text("a.txt", report(900))]
    layout = lay(define("FILE", files, flex=1), ceiling=2500)
    assert [(cut.path, cut.left_out) for cut in layout.cuts] == [("1.png", True), ("2.png", True), ("a.txt", False)]
    assert 2425 <= tokens.count_request(layout.messages, (), None, "o200k_base") <= 2500


@pytest.mark.parametrize("lines", [60, 50_000])
@pytest.mark.parametrize("place", [str, lambda text: define("RULES", text)])
def test_a_fixed_part_over_the_ceiling_is_an_error(lay, place, lines):
    with pytest.raises(InputError, match=r"does not fit flexTokens \(500 tokens\)"):
        lay(place(report(lines)), define("MORE", "text", flex=1), ceiling=500)


def test_fixed_files_are_not_read_past_the_ceiling(lay, on_disk):
    files = [on_disk(f"{n}.txt", report(80)) for n in range(50)]
    with pytest.raises(InputError, match="at block FILE"):
        lay(define("FILE", files), ceiling=2000)
    assert sum(file.was_read for file in files) < 8


def test_a_small_request_needs_no_tokenizer(lay, monkeypatch):
    monkeypatch.setattr(tokens, "_encoder", None)
    layout = lay("Hi", define("A", report(5), flex=1, maxTokens=1000), define_data("B", [1]), ceiling=8000)
    assert [block.name for block in layout.blocks] == ["A", "B"]
