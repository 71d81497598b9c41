"""`def` and `defData`: what a block holds. No file is read here that the budget may not need."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from promptc.compiler.context import formats, slices
from promptc.compiler.context.chunks import Chunk
from promptc.compiler.pieces import Structure
from promptc.errors import InputError
from promptc.spec.block_options import DEF_DATA_RULES, DEF_RULES, Options, read_options
from promptc.workspace import File, Match, Page, kinds, matches

_DATA_LANGUAGES = frozenset({"json", "jsonl", "ndjson", "yaml", "ini", "xml", "toml"})
_NO_TEXT = "[this page has no text; it may be scanned]"


@dataclass(frozen=True)
class Entry:
    """What goes into one fence."""

    text: str | None
    """None for all of `file`, which is read when it is placed."""
    file: File | None = None
    language: str = ""
    line: int = 1
    where: str = ""
    """The place in the file, as the fence gives it."""
    table: str | None = None
    """`csv` or `markdown`, for text that has a header and rows."""
    sliced: str = ""
    """Which items are left, when some were dropped before the text was made."""
    sources: tuple[File, ...] = ()
    """Files whose text is inside the data."""


@dataclass(frozen=True)
class Block(Structure):
    name: str
    entries: tuple[Entry, ...]
    options: Options
    sliced: str = ""
    """Which entries are left, when a slice dropped some."""

    @property
    def has_files(self) -> bool:
        return any(entry.file for entry in self.entries)


def define(name: str, value: Any, /, **options: Any) -> Block:
    read = read_options("def", options, DEF_RULES)
    if _is_list(value):
        value = list(value)
    if any(isinstance(item, Mapping) for item in (value if isinstance(value, list) else [value])):
        return _data_block("def", name, value, read)
    found = list(_entries(value))
    # Standard input with nothing in it is an empty value, while an empty file on disk is still a file.
    if len(found) == 1 and (file := found[0].file) and file.location is None and not file.content.strip():
        found = []
    entries = _selected(found, read)
    if isinstance(value, list) and all(entry.text is not None for entry in entries):
        kept = slices.ends(entries, read)
        sliced = slices.describe(read, "items") if len(kept) < len(entries) else ""
        return replace(_block("def", name, kept, _unsliced(read), bool(found)), sliced=sliced)
    return _block("def", name, entries, read, bool(found))


def define_data(name: str, data: Any, /, **options: Any) -> Block:
    return _data_block("defData", name, data, read_options("defData", options, DEF_DATA_RULES))


def _data_block(function: str, name: str, data: Any, options: Options) -> Block:
    items = list(data) if _is_list(data) else [data]
    if items and all(isinstance(i, File) and (i.is_table or i.language in _DATA_LANGUAGES) for i in items):
        sources = [(file.data, file) for file in items if _is_wanted(file, options)]
    elif _is_list(data):
        sources = [([item for item in items if not isinstance(item, File) or _is_wanted(item, options)], None)]
    else:
        sources = [(data, None)]
    entries = [_data_entry(value, file, options) for value, file in sources if not _is_empty(value)]
    is_text = isinstance(data, str)
    return _block(function, name, entries, options if is_text else _unsliced(options), filtered=False)


def _data_entry(data: Any, file: File | None, options: Options) -> Entry:
    sliced = ""
    if isinstance(data, list | Mapping):
        kept = slices.ends(data if isinstance(data, list) else list(data.items()), options)
        if len(kept) < len(data):
            sliced = slices.describe(options, "items")
            data = kept if isinstance(data, list) else dict(kept)
    sources: list[File] = []
    text = formats.write(formats.plain(data, sources.append), options.format)
    table = options.format if options.format in ("csv", "markdown") else None
    return Entry(text, file, options.format, table=table, sliced=sliced, sources=tuple(sources))


def _block(function: str, name: str, entries: Sequence[Entry], options: Options, filtered: bool) -> Block:
    if not isinstance(name, str) or not name.strip():
        raise InputError(f"{function}() needs a name first, not {name!r:.60}", hint=f'as in {function}("FILE", files)')
    if options.ignore_empty and all(entry.text is None and entry.file and not entry.file.size for entry in entries):
        entries = ()
    elif not entries:
        cause = "no file passes its glob or endsWith" if filtered else "the value is empty"
        raise InputError(f"{function}({name!r}): {cause}", hint="give it a value or files, or add ignoreEmpty=true")
    # A name stays on its line, and cannot open a fence.
    label = " ".join(name.split()).replace("```", "'''").replace("~~~", "---")
    return Block(label, tuple(entries), options)


def _entries(value: Any) -> Iterator[Entry]:
    if isinstance(value, File):
        table = "markdown" if value.suffix in kinds.WORKBOOKS else "csv" if value.is_table else None
        yield Entry(None, value, value.language, table=table)
    elif isinstance(value, Page):
        yield Entry(value.content if value.content.strip() else _NO_TEXT, value.file, where=f'page="{value.number}"')
    elif isinstance(value, Match | Chunk):
        text, file = str(value), value.file
        last = value.line + text.count("\n", 0, -1)
        page = f'page="{value.page}" ' if isinstance(value, Chunk) and value.page else ""
        yield Entry(text, file, file.language if file else "", value.line, f'{page}lines="{value.line}-{last}"')
    elif _is_list(value):
        for item in value:
            yield from _entries(item)
    elif not _is_empty(value):
        yield Entry(str(value).lower() if isinstance(value, bool) else str(value))


def _selected(entries: list[Entry], options: Options) -> list[Entry]:
    return [entry for entry in entries if entry.file is None or _is_wanted(entry.file, options)]


def _is_wanted(file: File, options: Options) -> bool:
    endings = [options.ends_with] if isinstance(options.ends_with, str) else options.ends_with
    if endings and not file.path.lower().endswith(tuple(map(str.lower, endings))):
        return False
    globs = [options.glob] if isinstance(options.glob, str) else options.glob
    # As a filter, a glob with no folder in it goes by the file's name.
    return not globs or matches(
        file.path, [glob if "/" in glob else re.sub("^!?", r"\g<0>**/", glob) for glob in globs]
    )


def _unsliced(options: Options) -> Options:
    return replace(options, slice_head=None, slice_tail=None)


def _is_list(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def _is_empty(value: Any) -> bool:
    if isinstance(value, str):
        return not value.strip()
    return value is None or (isinstance(value, list | Mapping) and not value)
