"""What an unquoted YAML value means.

Only what JSON would also read as a number is one, so `NO`, `12:30`, `0150` and dates stay as written.
"""

import math
import re
from typing import Any

_NUMBER = re.compile(r"-?(?:(?:0|[1-9][0-9]{0,99})(\.[0-9]*)?|(\.[0-9]+))([eE][-+]?[0-9]+)?")
_WORDS: dict[str, bool | None] = {
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
    **dict.fromkeys(("null", "Null", "NULL", "~", ""), None),
}
SWITCHES = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
"""Words that count as booleans where a boolean is expected."""


class WrittenFloat(float):
    """A number that prints as it was typed, so that version `1.10` does not become `1.1`."""

    written: str

    def __str__(self) -> str:
        return self.written


def read_number(text: str) -> int | float | None:
    found = _NUMBER.fullmatch(text)
    if found is None:
        return None
    if found.lastindex is None:
        return int(text)
    number = float(text)
    if not math.isfinite(number):
        return None
    if repr(number) == text:
        return number
    kept = WrittenFloat(number)
    kept.written = text
    return kept


def read_scalar(text: str) -> Any:
    if text in _WORDS:
        return _WORDS[text]
    number = read_number(text)
    return text if number is None else number
