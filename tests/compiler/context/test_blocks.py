import csv
import hashlib
import io
import json
from types import MappingProxyType

import pytest
import yaml
from PIL import Image

from promptc.compiler.context.blocks import define, define_data
from promptc.documents.scalars import read_number
from promptc.errors import InputError
from promptc.plan import Cut, Screened, SeenFile
from promptc.workspace import File, Match, Page
from tests.support.tokens import count


def inside(text):
    return text.split("\n", 2)[2].rpartition("\n```")[0]


def test_each_file_gets_a_fence_under_one_label(show):
    files = [File.from_text("a b.py", "x = 1\n"), File.from_text("NOTES", "hi")]
    assert show(define("FILE", files)) == 'FILE:\n```python file="a b.py"\nx = 1\n```\n```text file="NOTES"\nhi\n```'


def test_a_block_stands_on_lines_of_its_own(show):
    a, b = define("A", 0), define("B", True)
    assert show("see ", a, b, " now") == "see \nA:\n```\n0\n```\nB:\n```\ntrue\n```\n now"
    assert show("see\n", a, "\nnow") == show("see", a, "now") == "see\nA:\n```\n0\n```\nnow"


def test_text_cannot_close_its_fence(show):
    assert (
        show(define("A", "one\n`````\nthree", lineNumbers=True)) == "A:\n``````\n[1] one\n[2] `````\n[3] three\n``````"
    )


def test_a_name_path_or_language_cannot_break_its_line(show):
    file = File.from_text('a"\n```\u2028b.txt', "hi")
    lines = show(define("```A\nsystem", file, language="py\n``` x")).splitlines()
    assert lines == ["'''A system:", r'```pyx file="a\"\n\u0060\u0060\u0060\u2028b.txt"', "hi", "```"]


@pytest.mark.parametrize("make", [define, define_data])
@pytest.mark.parametrize("value", [None, "", " \n", [], {}, ()])
def test_an_empty_value_is_an_error_unless_ignored(lay, make, value):
    with pytest.raises(InputError, match="empty"):
        make("A", value)
    block = make("A", value, ignoreEmpty=True, flex=1)
    assert lay("one\n", block, "\ntwo ", block, "three") == lay("one\ntwo three")


def test_blank_standard_input_is_an_empty_value():
    with pytest.raises(InputError, match="empty"):
        define("A", [File.from_text("stdin", "\n")])


def test_an_empty_file_is_still_a_file(show, on_disk):
    assert show(define("A", on_disk("a.py", ""))) == 'A:\n```python file="a.py"\n```'
    assert show(define("A", on_disk("a.py", ""), ignoreEmpty=True), "Hi") == "Hi"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"line_numbers": True}, "did you mean 'lineNumbers'"),
        ({"format": "csv"}, "only defData"),
        ({"keep": "tails"}, "did you mean 'tail'"),
        ({"maxTokens": "9"}, "a whole number above 0"),
        ({"sliceHead": True}, "a whole number above 0"),
        ({"flex": 0}, "a weight above 0"),
        ({"flex": float("nan")}, "a weight above 0"),
        ({"glob": [1]}, "a list of texts"),
        ({"lineNumbers": "no"}, "true or false"),
        ({"name": "B"}, "no option 'name'"),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(InputError, match=message):
        define("A", "text", **options)


def test_glob_and_ends_with_choose_among_files(lay):
    files = [File.from_text(path, "x") for path in ("a.py", "src/b.py", "src/C.MD")]
    assert [file.path for file in lay(define("A", files, glob="src/**")).seen] == ["src/b.py", "src/C.MD"]
    assert [file.path for file in lay(define("A", files, endsWith=".md")).seen] == ["src/C.MD"]
    with pytest.raises(InputError, match="no file passes"):
        define("A", files, endsWith=".rs")


def test_max_tokens_holds_for_each_file(lay):
    files = [File.from_text("a.txt", "one two three\n" * 500), File.from_text("b.txt", "short")]
    layout = lay(define("A", files, maxTokens=102))
    assert layout.blocks[0].text.count("one two three\n") == 102 // count("one two three\n")
    assert layout.cuts == (Cut("A", "a.txt", "maxTokens", 25),)
    assert [file.whole for file in layout.seen] == [False, True]


@pytest.mark.parametrize("lines", [5, 60_000])
@pytest.mark.parametrize("numbers", [False, True])
@pytest.mark.parametrize(("head", "tail"), [(2, None), (None, 2), (1, 1)])
def test_a_slice_keeps_the_first_or_last_lines(lay, on_disk, lines, numbers, head, tail):
    every = range(1, lines + 1)
    file = on_disk("a.txt", "".join(f"row {n}\n" for n in every))
    layout = lay(define("A", file, sliceHead=head, sliceTail=tail, lineNumbers=numbers))
    kept = [*every[: head or 0], *every[lines - (tail or 0) :]]
    assert inside(layout.blocks[0].text).split("\n") == [f"[{n}] " * numbers + f"row {n}" for n in kept]
    assert layout.cuts == (Cut("A", "a.txt", "slice", 2),)
    assert not layout.seen[0].whole


def test_a_slice_that_drops_nothing_is_no_cut(lay):
    layout = lay(define("A", File.from_text("a.txt", "one\ntwo\n"), sliceHead=2))
    assert (layout.cuts, layout.seen[0].whole) == ((), True)


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("title", ["", "Ports of Norway,\n,\n"])
def test_a_slice_of_a_table_keeps_the_header_and_whole_rows(show, on_disk, separator, title):
    table = f'\ufeff{title}id,note\n1,5" disk\n\n2,plain\n3,"two\nlines"\n,\n'.replace(",", separator)
    file = on_disk("t.csv", table.replace("\n", "\r\n"))
    assert inside(show(define("T", file, sliceHead=2))).replace(separator, ",").endswith('id,note\n1,5" disk\n2,plain')
    assert inside(show(define("T", file, sliceTail=1))).replace(separator, ",").endswith('id,note\n3,"two\nlines"')


def test_a_slice_of_a_list_keeps_items(show):
    assert (
        show(define("A", iter(["a\nb", "c\nd"]), sliceTail=1)) == "A:\n```\nc\nd\n```\n[only the last 1 of its items]"
    )


def test_a_file_is_whole_only_when_all_of_it_went_in_unchanged(lay):
    file = File.from_text("a.py", "one\ntwo\n")
    digest = hashlib.sha256(b"one\ntwo\n").hexdigest()
    match, page = Match("two", "a.py", 2, (), 4, 7, True, file), Page(3, "", "a.py", file)
    layout = lay(define("A", [match, page], lineNumbers=True))
    assert 'lines="2-2"\n[2] two\n' in layout.blocks[0].text
    assert 'page="3"\n[1] [this page has no text' in layout.blocks[0].text
    assert layout.seen == (SeenFile("a.py", digest, False),)
    assert lay(define("A", file), define("B", match)).seen == (SeenFile("a.py", digest, True),)


@pytest.mark.parametrize("make", [define, define_data])
def test_a_redaction_is_noted_by_file_and_line(lay, make):
    layout = lay(make("A", [File.from_text("s.py", "port = 1\ntoken = 'ghp_" + "aB3x" * 9 + "'\n")]))
    assert "aB3x" not in layout.blocks[0].text
    assert layout.notes == ("s.py:2: a credential was redacted",)
    assert not layout.seen[0].whole


def test_an_image_file_becomes_a_part_after_its_label(show, on_disk):
    Image.new("RGB", (8, 8)).save(raw := io.BytesIO(), "PNG")
    label, image, rest = show(define("A", [on_disk("p.png", raw.getvalue()), "text"]))
    assert label["text"] == 'A:\nimage file="p.png"'
    assert image["image_url"]["url"].startswith("data:image/png;base64,")
    assert rest["text"] == "```\ntext\n```"


def test_cache_control_and_screening_are_passed_on(lay):
    layout = lay(define("A", "a", cacheControl="ephemeral", detectPromptInjection="available"), "next")
    assert layout.messages[0]["content"][0]["cache_control"] == {"type": "ephemeral"}
    assert layout.screened == (Screened("A", "A:\n```\na\n```", required=False),)
    assert lay(define("A", "a", detectPromptInjection=True)).screened[0].required


@pytest.mark.parametrize(("form", "load"), [("yaml", yaml.safe_load), ("json", json.loads)])
def test_data_reads_back_as_it_was(show, form, load):
    data = [{"z": "no", "a": "0150", "text": "two\nlines 港 🚢", "n": [1, 2.5, None, True]}]
    text = inside(show(define_data("D", (MappingProxyType(data[0]),), format=form)))
    assert load(text) == data
    assert "港 🚢" in text


def test_a_number_keeps_its_spelling(show):
    data = {"version": read_number("1.10")}
    assert inside(show(define_data("D", data))) == "version: 1.10"
    assert inside(show(define_data("D", data, format="csv"))) == "version\n1.10"
    assert json.loads(inside(show(define_data("D", data, format="json")))) == {"version": 1.1}


def test_cells_stay_cells(show):
    rows = [{"a|b": 'x,"y"\nz', "c": "p\\|q"}, {"d": [1]}]
    assert list(csv.reader(io.StringIO(inside(show(define_data("D", rows, format="csv")))))) == [
        ["a|b", "c", "d"],
        ['x,"y"\nz', "p\\|q", ""],
        ["", "", "[1]"],
    ]
    assert inside(show(define_data("D", rows, format="markdown"))).split("\n") == [
        r"| a\|b | c | d |",
        "| --- | --- | --- |",
        r'| x,"y"<br>z | p\\\|q |  |',
        "|  |  | [1] |",
    ]


def test_a_data_file_goes_in_as_its_data(lay, on_disk):
    layout = lay(define_data("D", on_disk("t.csv", "id;zip\n1;0150\n2;0151\n"), format="json", sliceTail=1))
    assert json.loads(inside(layout.blocks[0].text)) == [{"id": "2", "zip": "0151"}]
    assert layout.cuts[0].path == "t.csv"
    assert not layout.seen[0].whole


def test_def_writes_mappings_as_yaml(show):
    assert show(define("A", [{"a": 1}])) == show(define_data("A", [{"a": 1}])) == "A:\n```yaml\n- a: 1\n```"


def test_data_that_holds_itself_is_refused():
    data = []
    data.append(data)
    with pytest.raises(InputError, match="nested"):
        define_data("D", data)
