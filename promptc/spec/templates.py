"""Makes Templates of a document's strings, and collects their faults."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from promptc.documents.document import Document, Pointer
from promptc.errors import Fault, InputError
from promptc.spec.analysis import analyse
from promptc.spec.model import NameUse, Template, TemplateOptions
from promptc.spec.mustache import mustache_template

_BLOCK_HEADER = re.compile(r"(?:[&!]\S*\s+)*[|>][-+0-9]*[ \t]*(?:#.*)?\n")
_ONE_EXPRESSION = re.compile(r"\s*\{\{[-+]?((?:(?!\}\}.*\{[{%]).)*?)-?\}\}\s*", re.DOTALL)
_LOST_TO_COMMENT = re.compile(r" +#[^\s#].*")


class TemplateReader:
    def __init__(
        self, document: Document, options: TemplateOptions, fragment: Callable[[str], Template], faults: list[Fault]
    ) -> None:
        self.document = document
        self.options = options
        self.fragment = fragment
        self.faults = faults

    def text(self, text: str, at: Pointer, expression: bool = False) -> Template:
        source, span = self.document.source, self.document.span(at)
        header = _BLOCK_HEADER.match(source.text, span.start)
        start = header.end() if header and not source.text.startswith(text, span.start) else span.start
        if span.plain and (lost := _LOST_TO_COMMENT.match(source.text, span.end)):
            at_mark = source.position(source.text.index("#", span.end), len(lost[0].strip()))
            hint = "quote the value to keep it, or put a space after '#'"
            self.faults.append(Fault("YAML drops this text as a comment", at_mark, hint))
        template = Template(text, source, start, self.options, expression)
        try:
            if self.options.engine == "mustache" and not expression:
                template = mustache_template(text, source, start, self.options)
            self.faults += analyse(template, self.fragment)
        except InputError as error:
            self.faults += error.faults
        return template

    def expression(self, text: str, at: Pointer) -> Template:
        """An expression, which people also write inside `{{ }}`."""
        braced = _ONE_EXPRESSION.fullmatch(text)
        return self.text(braced[1] if braced else text, at, expression=True)

    def value(self, value: Any, at: Pointer) -> Any:
        """Data whose strings are templates. One that is exactly one `{{ }}` keeps its value's type."""
        if isinstance(value, dict):
            return {key: self.value(item, (*at, key)) for key, item in value.items()}
        if isinstance(value, list):
            return [self.value(item, (*at, index)) for index, item in enumerate(value)]
        if not isinstance(value, str):
            return value
        return self.expression(value, at) if _ONE_EXPRESSION.fullmatch(value) else self.text(value, at)

    def argv(self, items: list[str], at: Pointer) -> tuple[Template, ...]:
        return tuple(self.text(item, (*at, index)) for index, item in enumerate(items))


def uses_in(*values: Any) -> dict[str, NameUse]:
    """The names that all the templates in some data read, each at its first place."""
    uses: dict[str, NameUse] = {}
    for template in _templates(values):
        uses = template.uses | uses
    return uses


def _templates(value: Any) -> Iterator[Template]:
    if isinstance(value, Template):
        yield value
    elif isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _templates(item)
