"""Refuses an operator, filter or method whose result would be too large, before it is made."""

import re
from collections.abc import Mapping, Sequence, Sized
from typing import Any

from promptc.compiler.state import check_size
from promptc.errors import InputError

_MAX_NUMBER_BITS = 100_000
_PADDING = frozenset(("center", "ljust", "rjust", "zfill", "batch", "slice", "round", "to_bytes"))
_PADDING_EACH_LINE = frozenset(("indent", "expandtabs", "tojson"))
_FORMATTING = frozenset(("format", "format_map"))
_WIDTH = re.compile(r"(?:%[^%a-zA-Z]*?|\{[^{}]*?:[^{}]*?)(\d{7,18})")


def check_operator(operator: str, left: Any, right: Any) -> None:
    if isinstance(left, int) and isinstance(right, int):
        bits = (abs(left).bit_length() - 1) * right if operator == "**" else left.bit_length() + right.bit_length()
        if bits > _MAX_NUMBER_BITS:
            raise InputError("the template makes too large a number")
    elif operator == "*":
        repeated, times = (left, right) if isinstance(right, int) else (right, left)
        if isinstance(repeated, Sized) and isinstance(times, int):
            check_size(_weight(repeated) * times)
    elif operator == "+" and isinstance(left, Sized) and isinstance(right, Sized):
        check_size(len(left) + len(right))
    elif operator == "%":
        check_call("format", left, right if isinstance(right, tuple) else (right,), {})


def check_call(name: str, subject: Any, arguments: Sequence[Any], keywords: Mapping[str, Any]) -> None:
    values = (*arguments, *keywords.values())
    if name in _PADDING or name in _PADDING_EACH_LINE:
        places = 1
        if name in _PADDING_EACH_LINE and isinstance(subject, str):
            places += subject.count("\n") + subject.count("\t")
        for value in values:
            check_size(places * (abs(value) if isinstance(value, int) else _weight(value)))
    elif name in _FORMATTING and isinstance(subject, str):
        computed = (
            [abs(value) for value in values if isinstance(value, int)] if re.search(r"%\W*\*|:[^}]*\{", subject) else []
        )
        check_size(sum(map(int, _WIDTH.findall(subject))) + sum(computed))
    elif name == "replace" and isinstance(subject, str) and len(values) > 1:
        check_size(subject.count(str(values[0])) * len(str(values[1])))
    elif name == "join" and values and isinstance(subject, Sized) and isinstance(values[0], Sized):
        check_size(len(subject) * len(values[0]))
    elif name == "extend" and values:
        check_size(_weight(subject) + _weight(values[0]))


def _weight(value: Any) -> int:
    if isinstance(value, list | tuple):
        return sum(len(item) + 1 if isinstance(item, Sized) else 1 for item in value)
    return len(value) if isinstance(value, Sized) else 1
