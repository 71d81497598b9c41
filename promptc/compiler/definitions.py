"""The functions and classes of Python files, each with the place of its docstring."""

import ast
import inspect
import re
import textwrap
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import accumulate
from typing import ClassVar

from promptc.compiler.context.chunks import Chunk
from promptc.compiler.matches import indent_of
from promptc.workspace import File, Match

_Node = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


@dataclass(frozen=True)
class DocstringPlace(Match):
    """The empty place under a definition's header. Text that is written here becomes one string literal."""

    indent: str = ""

    def literal(self, text: str) -> str:
        # Asked for a docstring, a model often answers with the whole definition around it.
        with suppress(SyntaxError, ValueError, RecursionError, MemoryError, StopIteration):
            text = ast.get_docstring(next(_outer_definitions(_parse(textwrap.dedent(text))))) or ""
        text = inspect.cleandoc(re.sub(r"[\x00-\x08\x0b-\x1f]", "", text)).strip()
        if not text:
            return ""
        first, *rest = re.sub(r'\\|"(?="|\Z)', r"\\\g<0>", text).split("\n")
        lines = [first, *(self.indent + line.rstrip() if line.strip() else "" for line in rest)]
        return f'{self.indent}"""' + "\n".join([*lines, self.indent] if rest else lines) + '"""\n'


@dataclass(frozen=True, kw_only=True)
class Definition(Chunk):
    TEMPLATE_FIELDS: ClassVar = Chunk.TEMPLATE_FIELDS | {"name", "public", "docstringPlace"}

    name: str
    docstringPlace: DocstringPlace | None = field(repr=False)
    """None where there is a docstring already, or the body shares the header's line."""

    @property
    def public(self) -> bool:
        return not self.name.startswith("_")


def definitions_in(file: File, on_note: Callable[[str], None]) -> list[Definition]:
    source = file.unredacted
    try:
        tree = _parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        on_note(f"{file.path}:{getattr(error, 'lineno', None) or 1}: skipped, as it does not parse as Python")
        return []
    lines, shown = source.split("\n"), file.content.split("\n")
    starts = [0, *accumulate(len(line) + 1 for line in lines)]
    found = []
    for node in _outer_definitions(tree):
        first, last = _first_line(node), node.end_lineno or node.lineno
        place = None
        if ast.get_docstring(node) is None and (header := _header_end(node, lines)):
            indent = indent_of(lines[_first_line(node.body[0]) - 1])
            place = DocstringPlace("", file.path, header + 1, (), starts[header], starts[header], True, file, indent)
        content = "\n".join(shown[first - 1 : last])
        found.append(Definition(content, file.path, first, last, file, name=node.name, docstringPlace=place))
    return found


def _parse(source: str) -> ast.Module:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        # Python would count a lone CR as a line end.
        return ast.parse(source.replace("\r", " "))


def _outer_definitions(parent: ast.AST) -> Iterator[_Node]:
    """Those that can be reached from outside: none that is local to a function."""
    for node in ast.iter_child_nodes(parent):
        if isinstance(node, _Node):
            yield node
        if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.expr):
            yield from _outer_definitions(node)


def _first_line(node: ast.stmt) -> int:
    return min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))


def _header_end(node: _Node, lines: list[str]) -> int | None:
    """The number of the header's last line, if the body starts on a later one."""
    statement = node.body[0]
    if lines[statement.lineno - 1].encode()[: statement.col_offset].strip():
        return None
    parts = (part for child in ast.iter_child_nodes(node) if child not in node.body for part in ast.walk(child))
    floor = max([node.lineno, *(getattr(part, "end_lineno", 0) for part in parts)])
    end = _first_line(statement) - 1
    while end > floor and lines[end - 1].strip()[:1] in ("", "#"):
        end -= 1
    return end if re.search(r":\s*(#.*)?$", lines[end - 1]) else None
