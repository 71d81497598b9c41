"""The options of `def` and `defData`, checked."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from promptc.errors import Fault, InputError, suggest


@dataclass(frozen=True)
class Options:
    line_numbers: bool = False
    max_tokens: int | None = None
    flex: float | None = None
    keep: Literal["head", "tail"] = "head"
    ignore_empty: bool = False
    language: str | None = None
    glob: str | list[str] | None = None
    ends_with: str | list[str] | None = None
    slice_head: int | None = None
    slice_tail: int | None = None
    detect_prompt_injection: bool | str = False
    cache_control: bool | str = False
    format: str = "yaml"


_Rule = tuple[str, Callable[[Any], bool]]


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and 0 < value < math.inf


def _is_texts(value: Any) -> bool:
    return all(isinstance(item, str) for item in (value if isinstance(value, list | tuple) else [value]))


def _one_of(*words: str, or_switch: bool = False) -> _Rule:
    names = [*(("true", "false") if or_switch else ()), *map(repr, words)]
    return (
        f"{', '.join(names[:-1])} or {names[-1]}",
        lambda value: or_switch if isinstance(value, bool) else isinstance(value, str) and value in words,
    )


_SWITCH = _one_of(or_switch=True)
_COUNT: _Rule = ("a whole number above 0", lambda value: _is_number(value) and value == int(value))
_TEXTS: _Rule = ("text or a list of texts", _is_texts)
DEF_RULES: Mapping[str, _Rule] = {
    "lineNumbers": _SWITCH,
    "maxTokens": _COUNT,
    "flex": ("a weight above 0", lambda value: _is_number(value) and value < 1e15),
    "keep": _one_of("head", "tail"),
    "ignoreEmpty": _SWITCH,
    "language": ("text", lambda value: isinstance(value, str)),
    "glob": _TEXTS,
    "endsWith": _TEXTS,
    "sliceHead": _COUNT,
    "sliceTail": _COUNT,
    "detectPromptInjection": _one_of("always", "available", or_switch=True),
    "cacheControl": _one_of("ephemeral", or_switch=True),
}
DEF_DATA_RULES: Mapping[str, _Rule] = {**DEF_RULES, "format": _one_of("yaml", "json", "csv", "markdown")}


def read_options(function: str, given: Mapping[str, Any], rules: Mapping[str, _Rule]) -> Options:
    """An option that is `none` counts as not given, so that a template can pass a parameter on."""
    faults = []
    fields: dict[str, Any] = {}
    for name, value in given.items():
        if name not in rules:
            hint = "only defData() takes it" if name in DEF_DATA_RULES else suggest(name, rules)
            faults.append(Fault(f"{function}() has no option '{name}'", hint=hint or f"it takes {', '.join(rules)}"))
        elif value is not None:
            expected, accepts = rules[name]
            if accepts(value):
                field = re.sub("[A-Z]", lambda capital: "_" + capital[0].lower(), name)
                fields[field] = int(value) if rules[name] is _COUNT else value
            else:
                hint = suggest(value, re.findall(r"'(\w+)'", expected)) if isinstance(value, str) else ""
                faults.append(Fault(f"{function}(): {name} must be {expected}, not {value!r:.60}", hint=hint))
    if faults:
        raise InputError(faults)
    return Options(**fields)
