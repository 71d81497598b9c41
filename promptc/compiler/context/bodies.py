"""The text inside a fence: sliced, numbered, and read only as far as it is wanted."""

from functools import cached_property

from promptc.compiler.context import slices
from promptc.compiler.context.blocks import Entry
from promptc.compiler.tokens import Keep
from promptc.spec.block_options import Options

_FIRST_READ = 16_384


class Body:
    def __init__(self, entry: Entry, options: Options) -> None:
        self._entry = entry
        self._options = options
        self._name = entry.file.path if entry.file else "the table"

    def read(self, chars: int | None) -> tuple[str, bool]:
        """At least `chars` characters from the end that is kept, and whether that is all."""
        keep, numbered = self._options.keep, self._options.line_numbers
        if self._slice is not None:
            text, is_all, numbered = self._slice, True, False
        else:
            # The numbers of the last lines depend on all that comes before them.
            text, is_all = self._source(None if numbered and keep == "tail" else chars, keep)
        line = self._entry.line
        if chars is not None and len(text) > chars:
            if keep == "tail" and numbered:
                line += text.count("\n", 0, len(text) - chars)
            text, is_all = text[:chars] if keep == "head" else text[len(text) - chars :], False
        return (_numbered(text, line) if numbered else text), is_all

    @property
    def sliced(self) -> str:
        """Which rows are left, when a slice dropped some."""
        if self._slice is None:
            return self._entry.sliced
        return slices.describe(self._options, "rows" if self._entry.table else "lines")

    @cached_property
    def header(self) -> str:
        """The rows that name a table's columns."""
        if self._entry.table is None:
            return ""
        start = self._source(_FIRST_READ, "head")[0][:_FIRST_READ]
        return self._joined(slices.header_of(start, self._entry.table, self._name))

    @cached_property
    def _slice(self) -> str | None:
        options, table = self._options, self._entry.table
        if not (options.slice_head or options.slice_tail):
            return None
        keep: Keep = "tail" if options.slice_tail else "head"
        needs_all = options.slice_tail and (options.slice_head or options.line_numbers or table)
        chars = None if needs_all or table == "markdown" else _FIRST_READ
        while True:
            text, is_all = self._source(chars, keep)
            if chars is not None and len(text) > chars:
                text, is_all = text[:chars] if keep == "head" else text[-chars:], False
            # A row that is cut off at the edge of an excerpt is among the dropped ones, unless a quote hides its end.
            rows = slices.slice_rows(text, table, self._name, options)
            if is_all or chars is None or (rows and sum(len(row) for _, row in rows) < chars // 2):
                return None if rows is None else self._joined(rows)
            chars *= 4

    def _joined(self, rows: list[slices.Row]) -> str:
        if self._options.line_numbers:
            return "".join(_numbered(text, self._entry.line + line - 1) for line, text in rows)
        return "".join(text for _, text in rows)

    def _source(self, chars: int | None, keep: Keep) -> tuple[str, bool]:
        file = self._entry.file
        if self._entry.text is not None or file is None:
            return self._entry.text or "", True
        return (file.content, True) if chars is None else file.excerpt(chars, keep)


def _numbered(text: str, first: int) -> str:
    *lines, last = text.split("\n")
    ended = "".join(f"[{number}] {line}\n" for number, line in enumerate(lines, first))
    return f"{ended}[{first + len(lines)}] {last}" if last else ended
