import pytest
from jsonschema import Draft202012Validator

from promptc.models.structured import response_format

NAME = {"type": "object", "properties": {"name": {"type": "string"}}}


@pytest.mark.parametrize("schema", [NAME, {**NAME, "required": ["name"], "additionalProperties": True}])
def test_a_schema_that_strict_mode_would_change_is_sent_as_it_is(schema):
    assert response_format(schema, "openai")["json_schema"] == {"name": "answer", "schema": schema}


def test_references_still_hold_in_a_wrapped_schema():
    nested = {"type": "array", "items": {"anyOf": [{"$ref": "#"}, {"$ref": "#/$defs/n"}]}, "$defs": {"n": NAME}}
    sent = Draft202012Validator(response_format(nested, "openai")["json_schema"]["schema"])
    assert sent.is_valid({"value": [[{"name": "a"}]]}) and not sent.is_valid({"value": [[{"name": 1}]]})
