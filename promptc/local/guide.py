"""Holds an answer to its schema, token by token, and ends the values that a small model would never end."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from llguidance import LLMatcher, LLTokenizer
from numpy.typing import NDArray

from promptc.errors import InputError
from promptc.local.job import Job

LONGEST_REPEAT = 48
LONGEST_VALUE = 400

_ESCAPE = re.compile(rb"\\.")


# Fixed separators leave no room for endless whitespace. Keywords that llguidance lacks are left to the validation that
# follows every answer.
_STYLE = {
    "whitespace_flexible": False,
    "item_separator": ", ",
    "key_separator": ": ",
    "coerce_one_of": True,
    "lenient": True,
}


def grammar_for(job: Job) -> str | None:
    """What the answer must be, in llguidance's Lark, or None when it is free."""

    def value(schema: Mapping[str, Any]) -> str:
        return f"%json {json.dumps({**_closed(schema), 'x-guidance': _STYLE})}"

    if job.functions:
        calls = [f'{json.dumps(name + "(")} {value(schema)} ")"' for name, schema in job.functions.items()]
        choices = " | ".join([*calls, json.dumps(job.instead)] if job.instead else calls)
        return rf'start: "First step: " /[^\n"]{{1,100}}\n/ ({choices})'
    return None if job.schema is None else f"start: {value(job.schema)}"


class Guide:
    def __init__(self, tokenizer: LLTokenizer, grammar: str) -> None:
        self._tokenizer = tokenizer
        self._matcher = LLMatcher(tokenizer, grammar, log_level=0)
        self._tokens: list[int] = []
        self._raise_if_failed()

    @property
    def finished(self) -> bool:
        return self._matcher.is_stopped()

    def allowed(self) -> NDArray[np.bool_]:
        """For each token of the vocabulary, whether it may come next."""
        allowed = np.frombuffer(self._matcher.compute_logit_bias(), np.uint8) > 0
        self._raise_if_failed()
        for mark in self._ways_out():
            if allowed[token := self._tokenizer.tokenize_str(mark)[0]]:
                return np.asarray(np.arange(len(allowed)) == token)
        return allowed

    def take(self, token: int) -> None:
        self._matcher.consume_token(token)
        self._tokens.append(token)
        self._raise_if_failed()

    def take_forced(self) -> list[int]:
        """The tokens that the schema leaves no choice about, such as the name of a required field."""
        tokens = self._matcher.compute_ff_tokens()
        for token in tokens:
            self.take(token)
        return tokens

    def _ways_out(self) -> str:
        """The marks that would end a value that is running away, best first."""
        cycle = _cycle(self._tokens)
        if cycle is None and len(self._tokens) < LONGEST_VALUE:
            return ""
        in_string = self._quotes(self._tokens) % 2 == 1
        if in_string:
            return "" if self._quotes(cycle or self._tokens[-LONGEST_VALUE:]) else '"'
        if cycle is None:
            return "],}" if self._tokenizer.decode_bytes(self._tokens[-LONGEST_VALUE:]).isdigit() else ""
        repeated = self._tokenizer.decode_bytes(cycle)
        if repeated.isdigit():
            return "],}"
        # A list that repeats its items is ended between two of them, never inside a number.
        return "]" if repeated.count(b",") else ""

    def _quotes(self, tokens: Sequence[int]) -> int:
        return _ESCAPE.sub(b"", self._tokenizer.decode_bytes(list(tokens))).count(b'"')

    def _raise_if_failed(self) -> None:
        if self._matcher.is_error():
            cause = self._matcher.get_error().splitlines()[0]
            raise InputError(f"the embedded model cannot follow this schema: {cause}")


def _cycle(tokens: list[int]) -> list[int] | None:
    """The tokens that the answer has ended with at least four times over, for `LONGEST_REPEAT` tokens or more."""
    for period in range(1, min(len(tokens) // 4, LONGEST_REPEAT) + 1):
        span = max(LONGEST_REPEAT, 4 * period)
        if len(tokens) >= span and tokens[-span:-period] == tokens[period - span :]:
            return tokens[-period:]
    return None


def _closed(schema: Any) -> Any:
    """The schema with no room for fields that it does not name, which a small model invents without end."""
    if not isinstance(schema, Mapping) or "allOf" in schema:
        return schema
    closed = dict(schema)
    for key in closed.keys() & {"properties", "$defs", "definitions"}:
        closed[key] = {name: _closed(each) for name, each in closed[key].items()}
    if "items" in closed:
        closed["items"] = _closed(closed["items"])
    branches = closed.keys() & {"anyOf", "oneOf"}
    if "properties" not in closed:
        for key in branches:
            closed[key] = [_closed(each) for each in closed[key]]
    elif not branches and "$ref" not in closed and set(closed.get("required", ())) <= closed["properties"].keys():
        closed.setdefault("additionalProperties", False)
    return closed
