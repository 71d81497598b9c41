"""Reads YAML or JSON into a Document, within limits of size and nesting."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from promptc.documents.document import Document, Pointer, Span
from promptc.documents.scalars import read_scalar
from promptc.errors import Fault, InputError, Source

MAX_DOCUMENT_BYTES = 64 * 2**20
MAX_NESTING = 64
MAX_ALIASED_VALUES = 100_000

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_CORE_TAG = "tag:yaml.org,2002:"
_QUOTE_IT = "put the whole value in quotes, or in a block under '|'"


def read_source(path: Path, name: str, limit: int = MAX_DOCUMENT_BYTES) -> Source:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError("not UTF-8 text", Source(name, "").position(0), "save the file as UTF-8") from None
    if len(text) > limit:
        raise InputError(f"larger than the limit of {limit // 2**20} MiB", Source(name, "").position(0))
    return Source(name, text)


def read_document(path: Path, name: str) -> Document:
    return parse_document(read_source(path, name))


def parse_document(source: Source, end: int | None = None, repeats: list[Fault] | None = None) -> Document:
    """Parses the text up to `end`. A repeated key is an error, unless `repeats` is there to collect it."""
    if source.path.lower().endswith(".json"):
        return _parse_json(source)
    builder = _Builder(source, yaml.parse(source.text[:end], _LOADER))
    try:
        document = builder.document()
    except yaml.MarkedYAMLError as error:
        raise InputError([_syntax_fault(error, source)]) from None
    except yaml.reader.ReaderError as error:
        at = source.position(max(0, source.text.find(chr(error.character))))
        raise InputError(f"YAML does not allow the character U+{error.character:04X}", at) from None
    if repeats is not None:
        repeats += builder.repeats
    elif builder.repeats:
        raise InputError(builder.repeats)
    return document


def _parse_json(source: Source) -> Document:
    try:
        return Document(source, json.loads(source.text))
    except json.JSONDecodeError as error:
        raise InputError(f"not valid JSON: {error.msg}", source.position(error.pos)) from None
    except (RecursionError, ValueError):
        raise InputError("JSON is nested too deeply, or holds too long a number", source.position(0)) from None


def _syntax_fault(error: yaml.MarkedYAMLError, source: Source) -> Fault:
    problem = error.problem or "cannot be read"
    unclosed = "end of stream" in problem or "could not find expected" in problem
    mark = error.context_mark if unclosed and error.context_mark else error.problem_mark
    at = source.position(min(mark.index if mark else 0, len(source.text)))
    hint = ""
    if "\t" in at.excerpt[: at.column]:
        hint = "indent with spaces, not tabs"
    elif "\N{NO-BREAK SPACE}" in "".join(source.text.split("\n")[max(at.line - 2, 0) : at.line]):
        hint = "this line or the one above has a no-break space (U+00A0); type a plain space instead"
    elif at.excerpt.startswith("```"):
        hint = "remove the Markdown fence around the text"
    elif "mapping values" in problem or "cannot start" in problem or any(sign in at.excerpt for sign in "{*&"):
        hint = _QUOTE_IT
    return Fault(f"not valid YAML: {problem}", at, hint)


class _Builder:
    """Builds from parser events, because YAML's own composer recurses without limit and drops repeated keys."""

    def __init__(self, source: Source, events: Iterator[Any]) -> None:
        self.source = source
        self.events = events
        self.values: dict[Pointer, Span] = {}
        self.keys: dict[Pointer, Span] = {}
        self.anchors: dict[str, tuple[Any, Span, int]] = {}
        self.repeats: list[Fault] = []
        self.size = 0
        self.aliased = 0

    def document(self) -> Document:
        data, found = None, False
        for event in self.events:
            if isinstance(event, yaml.DocumentStartEvent):
                first = next(self.events)
                if found and not (isinstance(first, yaml.ScalarEvent) and first.value == ""):
                    raise self.error("a second YAML document starts here", event, "remove the '---' line")
                data, found = data if found else self.value(first, ()), True
        return Document(self.source, data, self.values, self.keys)

    def error(self, message: str, event: Any, hint: str = "") -> InputError:
        start = event.start_mark.index
        return InputError(message, self.source.position(start, event.end_mark.index - start), hint)

    def value(self, event: Any, pointer: Pointer) -> Any:
        if len(pointer) > MAX_NESTING:
            raise self.error(f"nested more than {MAX_NESTING} levels deep", event)
        if isinstance(event, yaml.AliasEvent):
            return self.alias(event, pointer)
        if event.tag and not event.tag.startswith(_CORE_TAG):
            raise self.error(f"'{event.tag}' is read as a YAML tag", event, _QUOTE_IT)
        before, value, plain = self.size, None, False
        self.size += 1
        if isinstance(event, yaml.ScalarEvent):
            plain = not event.style and event.tag != _CORE_TAG + "str"
            value = read_scalar(event.value) if plain else event.value
            self.size += len(event.value) // 64
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self.value(item, (*pointer, index)) for index, item in enumerate(self.children())]
        else:
            value = self.mapping(event, pointer)
        self.values[pointer] = span = _span(event, plain)
        if event.anchor:
            self.anchors[event.anchor] = value, span, self.size - before
        return value

    def children(self) -> Iterator[Any]:
        while not isinstance(event := next(self.events), yaml.CollectionEndEvent):
            yield event

    def alias(self, event: Any, pointer: Pointer) -> Any:
        if event.anchor not in self.anchors:
            raise self.error(f"'*{event.anchor}' is read as a YAML alias, and names nothing above", event, _QUOTE_IT)
        value, self.values[pointer], size = self.anchors[event.anchor]
        self.size += size
        self.aliased += size
        if self.aliased > MAX_ALIASED_VALUES:
            raise self.error(f"YAML aliases expand to more than {MAX_ALIASED_VALUES:,} values", event)
        if len(pointer) + _depth(value) > MAX_NESTING + 1:
            raise self.error(f"nested more than {MAX_NESTING} levels deep", event)
        return value

    def mapping(self, start: Any, pointer: Pointer) -> dict[str, Any]:
        own: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        for key in self.children():
            if not isinstance(key, yaml.ScalarEvent):
                if self.source.text.startswith("{{", start.start_mark.index):
                    raise self.error("YAML reads an unquoted '{{' as the start of a mapping", start, _QUOTE_IT)
                raise self.error("a key must be text", key)
            at = (*pointer, key.value)
            value = self.value(next(self.events), at)
            if key.value == "<<" and not key.style:
                for other in value if isinstance(value, list) else [value]:
                    if not isinstance(other, dict):
                        raise self.error("'<<' merges only mappings", key)
                    merged = other | merged
                continue
            if key.value in own:
                first = self.source.position(self.keys[at].start).line
                self.repeats += self.error(f"'{key.value}' is given twice", key, f"first on line {first}").faults
            own[key.value] = value
            self.keys[at] = _span(key)
        return merged | own if merged else own


def _span(event: Any, plain: bool = False) -> Span:
    return Span(event.start_mark.index, event.end_mark.index, plain)


def _depth(value: Any) -> int:
    if not isinstance(value, dict | list):
        return 0
    return 1 + max(map(_depth, value.values() if isinstance(value, dict) else value), default=0)
