"""What one action's templates share while they render: placed structure, the files they read, and limits."""

import os
import time
from collections.abc import Iterable
from contextvars import ContextVar
from typing import Any

from promptc.compiler.pieces import Group, Piece, Role, Structure
from promptc.compiler.scope import Scope
from promptc.compiler.structure import Mode
from promptc.errors import InputError
from promptc.plan import SeenFile
from promptc.workspace import File

MAX_RENDERED = 32_000_000
MAX_OPERATIONS = 1_000_000
MAX_SECONDS = 60

RESUME = Role("")
"""Goes back to the role that was current before a thread."""


class Rendering:
    def __init__(self, scope: Scope, encoding: str = "o200k_base") -> None:
        self.scope = scope
        self.encoding = encoding
        self.mode: Mode = "plain"
        self.marker = os.urandom(16).hex()
        """Only strings pass through macros and `set`, so structure travels as this, which no value can spell."""
        self.placed: list[Structure] = []
        self.read: dict[str, File] = {}
        """Files whose text the templates took for themselves, outside any block."""
        self.laid_out: list[SeenFile] = []
        """Files in blocks that were written out as plain text."""
        self.has_files = False
        self.notes: list[str] = []
        self.include_depth = 0
        self._operations = 0
        self._size = 0
        self._deadline = time.monotonic() + MAX_SECONDS

    def place(self, structure: Structure) -> str:
        self.placed.append(structure)
        return f"{self.marker}{len(self.placed) - 1}{self.marker}"

    def pieces(self, output: str) -> list[Piece]:
        pieces: list[Piece] = []
        for index, part in enumerate(output.split(self.marker)):
            if index % 2 == 0:
                pieces.append(part)
            elif isinstance(placed := self.placed[int(part)], Group):
                pieces += placed.pieces
            else:
                pieces.append(placed)
        return pieces

    def require_text(self, value: Any) -> None:
        """Refuses a value that is, or holds, structure."""
        if isinstance(value, Structure) or (isinstance(value, str) and self.marker in value):
            str(Structure())

    def seen(self, outputs: Iterable[str] | None) -> list[SeenFile]:
        """The files that were read outside blocks. One is whole if its exact text is in the output, or None is."""
        text = None if outputs is None or not self.read else "\n".join(outputs)
        seen, offset = [], 0
        for file in self.read.values():
            whole = file.exact
            if whole and text is not None:
                # Files mostly appear in the order in which they were read, which keeps this linear.
                found = text.find(content := file.content.strip(), offset)
                whole, offset = found >= 0 or content in text, max(found, offset)
            seen.append(SeenFile(file.path, file.sha256, whole))
            self.notes += [f"{file.path}:{line}: a credential was redacted" for line in file.redactions]
        return seen

    def count_operation(self) -> None:
        self._operations += 1
        if self._operations > MAX_OPERATIONS:
            raise InputError(f"the template takes more than {MAX_OPERATIONS:,} loop turns and calls")
        if not self._operations % 32 and time.monotonic() > self._deadline:
            raise InputError(f"the template takes more than {MAX_SECONDS} seconds to render")

    def count_output(self, size: int) -> None:
        self._size += size
        # Text that goes through a macro or a `set` block is counted each time that it is placed.
        check_size(self._size // 4)


def check_size(size: int) -> None:
    if size > MAX_RENDERED:
        raise InputError(f"the template renders more than {MAX_RENDERED:,} characters")


CURRENT: ContextVar[Rendering] = ContextVar("rendering")
