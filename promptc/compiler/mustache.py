"""Mustache's rules for finding names, repeating sections and escaping, for templates that were read as Jinja."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

from jinja2 import Environment, Undefined

from promptc.compiler.media import Attachment, Thread
from promptc.compiler.sandbox import output_text

_ESCAPES = str.maketrans({"&": "&amp;", '"': "&quot;", "<": "&lt;", ">": "&gt;"})
_MISSING = object()


@dataclass(frozen=True)
class MustacheContext:
    TEMPLATE_FIELDS: ClassVar[frozenset[str]] = frozenset()

    environment: Environment
    values: tuple[Any, ...]
    """The value of each open section, innermost first, and then the variables."""

    def __getitem__(self, tag: str) -> Any:
        sign = tag[0] if tag.startswith(("#", "^", "&")) else ""
        value = self._find(name := tag[len(sign) :])
        if sign in ("#", "^"):
            return self._turns(None if value is _MISSING else value, inverted=sign == "^")
        if value is _MISSING:
            return self.environment.undefined(name=name)
        if isinstance(value, Thread | Attachment):
            return value
        if not value and value != 0:
            return ""
        return value if sign else output_text(value).translate(_ESCAPES)

    def _turns(self, value: Any, inverted: bool) -> Iterable["MustacheContext"]:
        if inverted:
            return () if value else (self,)
        if value is True:
            return (self,)
        items = value if isinstance(value, list | tuple) else [value] if value else []
        return (MustacheContext(self.environment, (item, *self.values)) for item in items)

    def _find(self, name: str) -> Any:
        if name == ".":
            return self.values[0]
        for value in self.values:
            for part in name.split("."):
                value = self._part(value, part)
            if value is not _MISSING:
                return value
        return _MISSING

    def _part(self, value: Any, name: str) -> Any:
        if isinstance(value, Mapping):
            return value.get(name, _MISSING)
        if isinstance(value, list | tuple) and name.isdecimal():
            return value[int(name)] if int(name) < len(value) else _MISSING
        if value is _MISSING or isinstance(value, str | int | float | Undefined):
            return _MISSING
        found = self.environment.getattr(value, name)
        return _MISSING if isinstance(found, Undefined) or callable(found) else found
