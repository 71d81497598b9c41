"""An editor's text as the checker reads it, and places in it as the editor counts them."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from lsprotocol import types
from pygls.workspace import PositionCodec

from promptc.compiler.program import Program
from promptc.compiler.scope import Project
from promptc.errors import InputError, Position
from promptc.spec.fragments import MAX_SPEC_BYTES

BOM = "\ufeff"
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class Buffer:
    path: Path
    text: str
    """With no BOM, and LF for every line end."""
    lines: list[str] = field(repr=False)
    """As the editor has them, so the first may start with a BOM."""
    codec: PositionCodec

    @classmethod
    def of(cls, path: Path, raw: str, codec: PositionCodec) -> "Buffer":
        # Half of an emoji, which an editor can send in mid-edit, is text that no encoder takes.
        text = _SURROGATE.sub("\ufffd", raw).replace("\r\n", "\n").replace("\r", "\n")
        return cls(path, text.removeprefix(BOM), text.split("\n"), codec)

    def load(self, project: Project) -> Program:
        if len(self.text) > MAX_SPEC_BYTES:
            raise InputError(f"larger than the limit of {MAX_SPEC_BYTES // 2**20} MiB")
        return Program.load(self.path, project, self.text)

    def offset(self, position: types.Position) -> int:
        if position.line >= len(self.lines):
            return len(self.text)
        column = units = 0
        for character in self.lines[position.line]:
            if units >= position.character:
                break
            column, units = column + 1, units + self.codec.client_num_units(character)
        before = sum(map(len, self.lines[: position.line])) + position.line
        return max(0, before + column - self.lines[0].startswith(BOM))

    def range(self, start: int, end: int) -> types.Range:
        return types.Range(self._at(start), self._at(end))

    def range_of(self, position: Position) -> types.Range:
        line, column = min(position.line, len(self.lines)) - 1, position.column - 1
        return types.Range(self._place(line, column), self._place(line, column + position.length))

    def _at(self, offset: int) -> types.Position:
        return self._place(self.text.count("\n", 0, offset), offset - self.text.rfind("\n", 0, offset) - 1)

    def _place(self, line: int, column: int) -> types.Position:
        text = self.lines[line]
        return types.Position(line, self.codec.client_num_units(text[: column + (not line and text.startswith(BOM))]))
