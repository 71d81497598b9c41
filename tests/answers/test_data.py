import urllib.request

import pytest

from promptc.answers.data import read_data, schema_faults, schema_instructions
from promptc.errors import InputError

SCHEMA = {"type": "object", "properties": {"n": {"type": "number"}, "s": {"type": "string"}}, "required": ["n"]}


@pytest.mark.parametrize(
    "answer",
    [
        '\ufeff {"n": 1}\n',
        'Here:\r\n```json\r\n{"n": 1}\r\n```\r\nRun:\n```\nls\n```',
        '```\n{"n": 1}\n```',
        '```json {"n": 1}```',
        'Here it is: {"n": 1}',
        'Sure.\n\n{"n": 1}\n\nAsk if you need more.',
        '<think>```json\n{"n": 2}\n```</think>\n{"n": 1}',
    ],
)
def test_json_is_read_bare_or_fenced(answer):
    assert read_data(answer, SCHEMA) == ({"n": 1}, [])


@pytest.mark.parametrize(
    ("answer", "fault"),
    [
        ("", "not valid JSON"),
        ('It is {"n": 1}, or so.', "not valid JSON"),
        ('{"n": 1,}', "not valid JSON"),
        ('{"all": {"n": 1}', "not valid JSON"),
        ('First: {"n": 1}\nOr: {"n": 2}', "not valid JSON"),
        ('{"n": NaN}', "NaN"),
        ('{"n": 1e999}', "too large"),
        ('{"n": 1, "n": 2}', "twice"),
        ('{"n": 1, "s": "\\ud800"}', "surrogate"),
        ("[" * 5000, "too deeply"),
        ('```json\n{"n": 1}\n```\n```json\n{"n": 2}\n```', "exactly one"),
        ('{"n": "many"}', "$.n: 'many' is not of type 'number'"),
        ("null", "$: None is not of type 'object'"),
    ],
    ids=lambda text: text[:20],
)
def test_broken_json_is_never_guessed_at(answer, fault):
    (found,) = read_data(answer, SCHEMA)[1]
    assert fault in found


def test_faults_are_all_listed_and_short():
    faults = schema_faults({"s": ["x" * 9000]}, SCHEMA)
    assert len(faults) == 2
    assert len("".join(faults)) < 400


def test_a_ref_works_inside_its_schema_and_never_fetches(monkeypatch):
    fetched = []
    monkeypatch.setattr(urllib.request, "urlopen", lambda *arguments, **_: fetched.append(arguments))
    assert schema_faults(1, {"$ref": "#/$defs/s", "$defs": {"s": {"type": "string"}}})
    with pytest.raises(InputError, match="cannot be resolved"):
        schema_faults(1, {"$ref": "http://schemas.invalid/s.json"})
    assert not fetched


def test_a_broken_schema_is_the_authors_fault():
    with pytest.raises(InputError, match="schema is not valid"):
        schema_faults(1, {"type": "text"})


def test_instructions_hold_the_schema():
    assert '"required": ["n"]' in schema_instructions(SCHEMA)
