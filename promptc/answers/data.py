"""The JSON in an answer, and how it misses a schema."""

import json
import math
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING, Any, NoReturn

from promptc.answers.fences import read_fences
from promptc.errors import InputError

if TYPE_CHECKING:
    from jsonschema.protocols import Validator

_MOST_FAULTS = 20
_LONGEST_FAULT = 300
_ONE_LINE_FENCE = re.compile(r"```(?:json)?(.*)```")
# One object or list at the start of a line or after a colon, with no other bracket in the words around it.
_IN_PROSE = re.compile(r"(?:[^][{}]*[:\n] *+)?([{\[].*[]}])(?:\.?\s[^][{}]*+|\.)?", re.DOTALL)


def read_data(text: str, schema: Mapping[str, Any]) -> tuple[Any, list[str]]:
    """The answer's JSON and its faults, worded for the model. Broken JSON is reported, never mended."""
    text = text.removeprefix("\ufeff").strip()
    if text.startswith("<think>"):
        text = text.partition("</think>")[2].strip()
    if one_line := _ONE_LINE_FENCE.fullmatch(text):
        text = one_line[1]
    try:
        value = parse_json(text)
    except ValueError as error:
        fences = read_fences(text)
        fences = [each for each in fences if each.language.startswith("json")] or [
            each for each in fences if not each.language
        ]
        if len({each.content for each in fences}) > 1:
            return None, [f"The answer has {len(fences)} JSON blocks. Give exactly one."]
        if not fences and (found := _IN_PROSE.fullmatch(text)):
            with suppress(ValueError):
                value = parse_json(found[1])
                return value, schema_faults(value, schema)
        if not fences:
            return None, [f"The answer is not valid JSON: {error}. Give the JSON alone, with no other text."]
        try:
            value = parse_json(fences[0].content)
        except ValueError as fenced_error:
            return None, [f"The fenced block is not valid JSON: {fenced_error}."]
    return value, schema_faults(value, schema)


def parse_json(text: str) -> Any:
    """Strict JSON. Raises ValueError, also for NaN, a number out of range and a key that is given twice."""
    try:
        value = _DECODER.decode(text)
        if "\\ud" in text.lower():
            # Half a surrogate pair parses, but could never be printed or saved.
            json.dumps(value, ensure_ascii=False).encode()
        return value
    except UnicodeEncodeError:
        raise ValueError("a \\u escape gives only half of a surrogate pair") from None
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def schema_faults(value: Any, schema: Mapping[str, Any]) -> list[str]:
    """Each way in which the value misses the schema, as `$.path: cause`. Raises InputError for a broken schema."""
    from jsonschema.exceptions import best_match
    from referencing.exceptions import Unresolvable

    try:
        errors = list(islice(_validator(json.dumps(schema, default=dict)).iter_errors(value), _MOST_FAULTS))
    except Unresolvable as error:
        raise InputError(
            f"the schema's $ref '{error.ref}' cannot be resolved", hint="a $ref must point inside its own schema"
        ) from None
    except RecursionError:
        return ["$: the value is nested too deeply, or the schema refers to itself without end"]
    return [_shortened(f"{cause.json_path}: {cause.message}") for cause in (best_match([each]) for each in errors)]


def schema_instructions(schema: Mapping[str, Any]) -> str:
    """What to tell a model that has no structured output."""
    shown = json.dumps(schema, ensure_ascii=False, default=dict)
    return f"Answer with one JSON value and no other text. It must meet this JSON Schema:\n{shown}"


@lru_cache(maxsize=256)
def _validator(schema_json: str) -> "Validator":
    from jsonschema import Draft202012Validator, SchemaError
    from jsonschema.validators import validator_for
    from referencing import Registry

    schema = json.loads(schema_json)
    kind = validator_for(schema, Draft202012Validator)
    try:
        kind.check_schema(schema)
    except SchemaError as error:
        raise InputError(_shortened(f"the schema is not valid at {error.json_path}: {error.message}")) from None
    # An empty registry has no way to retrieve anything, where the default one would fetch a URL.
    return kind(schema, registry=Registry(), format_checker=kind.FORMAT_CHECKER)


def _shortened(fault: str) -> str:
    """A message quotes the whole value in its middle, so that is the part to drop."""
    half = _LONGEST_FAULT // 2
    return fault if len(fault) <= _LONGEST_FAULT else f"{fault[:half]} … {fault[-half:]}"


def _no_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a JSON number")


def _finite(digits: str) -> float:
    if math.isinf(number := float(digits)):
        raise ValueError(f"the number {digits[:40]} is too large")
    return number


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping: dict[str, Any] = {}
    for key, value in pairs:
        if mapping.setdefault(key, value) != value:
            raise ValueError(f"the key {key[:40]!r} is given twice")
    return mapping


_DECODER = json.JSONDecoder(parse_constant=_no_constant, parse_float=_finite, object_pairs_hook=_unique)
