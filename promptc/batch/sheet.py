"""Results as CSV that a spreadsheet opens as it is meant."""

import codecs
import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from promptc.answers.reports import spreadsheet_cell

_RESULT = ("error", "finishReason", "inputTokens", "outputTokens", "cost", "edits", "annotations", "notes")
_NEGATIVE = re.compile(r"-[0-9]+([.,][0-9]+)?")


class Sheet:
    def __init__(self, columns: Mapping[str, str], schema: Mapping[str, Any] | None) -> None:
        """`columns` are those of the rows. Each field of an object `schema` gets a column too."""
        self._inputs = list(columns)
        self._fields = list(schema.get("properties", ())) if schema else []
        taken = {name.casefold() for name in ("row", "text", *_RESULT)}

        def unique(name: str, prefix: str) -> str:
            while name.casefold() in taken:
                name = f"{prefix}.{name}"
            taken.add(name.casefold())
            return name

        fields = [unique(name, "data") for name in self._fields]
        self._header = ["row", *(unique(name, "vars") for name in columns.values()), *fields, "text", *_RESULT]

    def render(self, records: Iterable[bytes]) -> Iterator[bytes]:
        # Without the mark, Excel reads UTF-8 as the system's old code page.
        yield codecs.BOM_UTF8 + _encoded(self._header)
        yield from map(self.line, records)

    def line(self, record: bytes) -> bytes:
        result = json.loads(record)
        data = result["data"] if isinstance(result["data"], dict) else {}
        flat = result | result["usage"] | {name: result.get(name) or None for name in _RESULT[-3:]}
        inputs, fields = map(result["vars"].get, self._inputs), map(data.get, self._fields)
        return _encoded([result["row"], *inputs, *fields, result["text"], *map(flat.get, _RESULT)])


def _encoded(values: Iterable[Any]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerow(map(_cell, values))
    return text.getvalue().encode(errors="replace")


def _cell(value: Any) -> object:
    if isinstance(value, bool | list | dict):
        return json.dumps(value, ensure_ascii=False)
    return value if isinstance(value, str) and _NEGATIVE.fullmatch(value) else spreadsheet_cell(value)
