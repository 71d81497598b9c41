import json

import jsonschema
import pytest
from llguidance import LLTokenizer

from promptc.local.guide import Guide, grammar_for
from promptc.local.job import Job

BYTES = LLTokenizer("byte")


def written(schema, wish):
    """What comes of a model that writes `wish` where it may, and else the last character that is allowed."""
    guide, text = Guide(BYTES, grammar_for(Job([], schema))), b""
    for wanted in wish.encode():
        if guide.finished:
            break
        allowed = guide.allowed()
        token = wanted if allowed[wanted] else max(each for each in b' "]},:' if allowed[each])
        guide.take(token)
        text += bytes([token])
    return text.decode()


@pytest.mark.parametrize(
    ("items", "wish"),
    [
        ({"type": "string"}, '["' + "la " * 300),
        ({"type": "string"}, '["' + " ".join(map(str, range(400)))),
        ({"type": "string"}, "[" + '"same", ' * 300),
        ({"type": "integer"}, "[" + "123, " * 300),
        ({"type": "number"}, "[0." + "3" * 900),
    ],
    ids=["repeating string", "rambling string", "repeating items", "repeating numbers", "endless digits"],
)
def test_value_that_runs_away_is_ended(items, wish):
    schema = {"type": "array", "items": items}
    text = written(schema, wish)
    jsonschema.validate(json.loads(text), schema)
    assert len(text) < 450


def test_repeating_list_ends_between_items():
    assert set(json.loads(written({"type": "array", "items": {"type": "integer"}}, "[" + "123, " * 300))) == {123}


def test_ordinary_value_is_left_alone():
    wish = json.dumps([{"name": f'The "{number}" quay'} for number in range(60)])
    assert written({"type": "array"}, wish) == wish


def test_field_that_the_schema_does_not_name_is_not_written():
    assert written({"type": "object", "properties": {"a": {"type": "integer"}}}, '{"a": 1, "b": 2}') == '{"a": 1}'
