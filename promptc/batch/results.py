"""The results: a journal of JSON lines that only grows while rows run, and is put in order when they stop.

For JSON Lines the journal is the output file. A CSV file is a view of a journal that is kept with the state.
"""

import json
from array import array
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Literal

from promptc.batch.reads import Reads
from promptc.batch.runner import Done
from promptc.batch.sheet import Sheet
from promptc.batch.state import State, afresh
from promptc.errors import InputError
from promptc.workspace import Workspace

MISSING, FAILED, GOOD = range(3)
_OPENING = b'{"row": '


class Results:
    def __init__(self, out: Path, name: str, state: State, total: int, sheet: Sheet | None) -> None:
        self._out, self._name, self._state, self._sheet = out, name, state, sheet
        self._journal = state.folder / "rows.jsonl" if sheet else out
        self._reads = Reads(state.folder)
        self.status = bytearray(total + 1)
        """By row number."""
        self.status[0] = GOOD
        self._starts = array("Q", [0]) * (total + 1)
        self._size = self._last = 0
        self._in_order = True
        self._stale = False
        """The journal was put in order since its lines were located."""
        if out.exists() and state.resumed and self._journal.exists():
            self._read()

    def count(self, status: int) -> int:
        return self.status.count(status, 1)

    def pending(self) -> Iterator[int]:
        return (number for number, status in enumerate(self.status) if status != GOOD)

    def check_files(self, workspace: Workspace) -> None:
        if not self.count(GOOD):
            self._reads.clear()
        elif path := self._reads.changed(workspace):
            message = f"cannot resume {self._name}: {path} changed, and finished rows were made from it"
            raise InputError(message, hint=afresh(self._name))

    def check_unedited(self) -> None:
        """A CSV file is written again from the journal, which would undo what a person did to it."""
        if not self._sheet or not self._out.exists():
            return
        # A kill can come between putting the view in order and doing so for the journal.
        views = (self._sheet.render(lines) for lines in (self._lines(), self._ordered()))
        if all(_compare(self._out, view) == "other" for view in views):
            hint = f"copy it to keep your changes, then empty it to resume; {afresh(self._name)}"
            raise InputError(f"cannot resume {self._name}: it was changed after the batch wrote it", hint=hint)

    def is_settled(self) -> bool:
        """Whether nothing is left to run or to put in order."""
        if self.count(GOOD) < len(self.status) - 1 or not self._in_order:
            return False
        return not self._sheet or _compare(self._out, self._sheet.render(self._lines())) != "start"

    @contextmanager
    def writing(self) -> Iterator[None]:
        if self._stale:
            self._size, self._last, self._in_order, self._stale = 0, 0, True, False
            self._read()
        is_new = not self._out.exists()
        with ExitStack() as files:
            self._stream = files.enter_context(self._journal.open("ab"))
            self._stream.truncate(self._size)
            # Saved while the output file is absent or empty, so that no kill leaves rows under the wrong digests.
            self._state.save()
            if self._sheet:
                self._state.replace(self._out, self._sheet.render(self._lines()))
                self._view = files.enter_context(self._out.open("ab"))
            try:
                yield
            finally:
                files.close()
                self._put_in_order()
                if is_new and not self._size and not self._state.submissions:
                    # With nothing to resume, the file would only stand in the way of a changed spec.
                    self._out.unlink(missing_ok=True)

    def add(self, done: Done) -> None:
        self._reads.add(done.reads)
        self._stream.write(done.record)
        self._stream.flush()
        self._note(done.number, done.error is None, len(done.record))
        if self._sheet:
            self._view.write(self._sheet.line(done.record))
            self._view.flush()

    def _note(self, number: int, good: bool, size: int) -> None:
        self.status[number], self._starts[number] = GOOD if good else FAILED, self._size
        self._in_order &= number > self._last
        self._size, self._last = self._size + size, number

    def _read(self) -> None:
        with self._journal.open("rb") as stream:
            for at, line in enumerate(stream, 1):
                # A kill leaves the start of a line, and a power cut may leave zeros.
                if not line.endswith(b"\n") and _OPENING.startswith(line.rstrip(b"\0")[: len(_OPENING)]):
                    return
                with suppress(ValueError, LookupError, TypeError):
                    record = json.loads(line.decode())
                    if 0 < record["row"] < len(self.status) and "vars" in record and line.endswith(b"\n"):
                        self._note(record["row"], record["error"] is None, len(line))
                        continue
                place = self._journal if self._sheet else self._name
                hint = f"remove the line to resume; {afresh(self._name)}"
                raise InputError(f"{place}:{at}: this batch did not write this line", hint=hint)

    def _lines(self) -> Iterator[bytes]:
        if self._size:
            with self._journal.open("rb") as stream:
                yield from (line for line in stream if line.endswith(b"\n"))

    def _ordered(self) -> Iterator[bytes]:
        """The latest line of each row."""
        if self._size:
            with self._journal.open("rb") as stream:
                for number in range(1, len(self.status)):
                    if self.status[number] != MISSING:
                        stream.seek(self._starts[number])
                        yield stream.readline()

    def _put_in_order(self) -> None:
        if not self._in_order:
            if self._sheet:
                self._state.replace(self._out, self._sheet.render(self._ordered()))
            self._state.replace(self._journal, self._ordered())
            self._stale = True


def _compare(path: Path, pieces: Iterable[bytes]) -> Literal["same", "start", "other"]:
    """Whether the file is these pieces, only a start of them, or neither."""
    with path.open("rb") as stream:
        for piece in pieces:
            if (found := stream.read(len(piece))) != piece:
                return "start" if piece.startswith(found) else "other"
        return "other" if stream.read(1) else "same"
