import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from promptc.documents.reader import parse_document
from promptc.errors import InputError, Source


def parse(text, name="a.yaml"):
    return parse_document(Source(name, text))


def refusal(text, name="a.yaml"):
    with pytest.raises(InputError) as caught:
        parse(text, name)
    return str(caught.value)


@pytest.mark.parametrize("written", ["NO", "on", "12:30", "0150", "2027-01-02", "+4712345678", "1_000", ".inf", "0x1F"])
def test_what_yaml_would_retype_stays_as_written(written):
    assert parse(f"a: {written}").data == {"a": written}


def test_a_number_keeps_its_spelling_when_printed():
    version = parse("a: 1.10").data["a"]
    assert (str(version), version + 1) == ("1.10", 2.1)


def test_positions_count_characters_not_bytes():
    assert str(parse("港: [😀, here]").position(("港", 1))) == "a.yaml:1:8"


def test_merge_keys_and_aliases_work():
    assert parse("a: &x {k: 1, m: 2}\nb: {<<: *x, m: 3}").data["b"] == {"k": 1, "m": 3}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a: 1\nb: 2\na: 3", "a.yaml:3:1: 'a' is given twice"),
        ("a: {{ x }}", "a.yaml:1:4: YAML reads an unquoted '{{'"),
        ("a: Say: this", "in quotes"),
        ("a:\n\tb: 1", "not tabs"),
        ("a: *bold* text", "in quotes"),
        ("a: !important", "YAML tag"),
        ("a: 1\n---\nb: 2", "a.yaml:2:1: a second YAML document"),
        ("a: 'open\nb: 1", "a.yaml:1:4"),
        ("a: \x07", "U+0007"),
        ("a: &x [*x]", "names nothing above"),
        ("[" * 70 + "]" * 70, "more than 64 levels"),
        ("[" * 100_000, "nest"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_yaml_is_placed_and_explained(text, expected):
    assert expected in refusal(text)


def test_aliases_cannot_expand_without_bound():
    levels = ["a0: &a0 [x, x, x, x, x, x, x, x, x, x]"]
    levels += [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 10)}]" for n in range(1, 12)]
    assert "aliases expand to more than" in refusal("\n".join(levels))


def test_aliases_cannot_nest_without_bound():
    levels = ["a0: &a0 [x]", *(f"a{n}: &a{n} [*a{n - 1}]" for n in range(1, 100))]
    assert "levels deep" in refusal("\n".join(levels))


def test_bad_json_is_placed():
    assert refusal('{\n  "a": 1,\n}', "a.json").startswith("a.json:")


# YAML 1.1 writes `1e3` with no quotes, and JSON reads that as a number.
_TEXT = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="eE"), max_size=20)
_DATA = st.recursive(
    st.none() | st.booleans() | st.integers(-(10**12), 10**12) | _TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("abc <", min_size=1), inner, max_size=3),
    max_leaves=10,
)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(_DATA)
def test_what_yaml_writes_is_read_back(data):
    assert parse(yaml.safe_dump({"a": data})).data == {"a": data}


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text("a1:-[]{}&*!|>'\"#%@?, \n\t", max_size=30))
def test_any_text_is_read_or_refused_with_a_place(text):
    try:
        parse(text)
    except InputError as error:
        assert error.faults[0].position.line <= text.count("\n") + 1
