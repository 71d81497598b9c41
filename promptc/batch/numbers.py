"""Numbers as spreadsheets save them: with a decimal comma, or with their thousands set apart."""

import re
from collections.abc import Mapping
from typing import Any

from promptc.errors import InputError
from promptc.spec.model import Parameter

_GAPS = " \u00a0\u202f'"
_EITHER = re.compile(r"[-+]?[1-9][0-9]{0,2}([.,])[0-9]{3}")
_WITH_POINT, _WITH_COMMA = (
    re.compile(rf"([-+]?(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{group}{_GAPS}][0-9]{{3}})+))(?:[{mark}]([0-9]+))?")
    for group, mark in (",.", ".,")
)


class Numbers:
    """Reads the cells of one file that stand for number parameters."""

    def __init__(self, name: str, parameters: Mapping[str, Parameter]) -> None:
        self._name = name
        self._numeric = [key for key, one in parameters.items() if one.schema.get("type") in ("number", "integer")]
        self._has_decimal_comma = False
        self._unclear: dict[str, tuple[int, str]] = {}
        """For each mark, the first cell in which it could be decimal or set thousands apart."""

    def plain(self, values: dict[str, Any], line: int) -> dict[str, Any]:
        for key in self._numeric:
            if not isinstance(cell := values.get(key), str):
                continue
            if either := _EITHER.fullmatch(cell := cell.strip()):
                self._unclear.setdefault(either[1], (line, f"'{key}' is '{cell}'"))
            elif found := _WITH_POINT.fullmatch(cell) or _WITH_COMMA.fullmatch(cell):
                self._has_decimal_comma |= found.re is _WITH_COMMA
                values[key] = ".".join(filter(None, (re.sub(f"[.,{_GAPS}]", "", found[1]), found[2])))
        return values

    def refuse_unclear(self) -> None:
        for mark in ",." if self._has_decimal_comma else ",":
            if mark in self._unclear:
                line, cell = self._unclear[mark]
                message = f"{self._name}:{line}: {cell}, where '{mark}' could mark thousands or decimals"
                raise InputError(message, hint="save numbers with a decimal point, and with no mark for thousands")
