"""How many rows may be under way, and when a batch should stop."""

import re
from dataclasses import dataclass

from promptc.batch.runner import Done
from promptc.executor.options import Spending

_RECOVERY = 1 / 8
"""So a batch slows down when over one call in nine is refused, and a stray refusal costs nothing."""
_SURE_STREAK = 5
_FIRST_STREAK = 50
_LATER_STREAK = 1000


class Window:
    """The number of rows at once: one fewer for each refused call, and a little more for each row that succeeds."""

    def __init__(self, most: int) -> None:
        self.most = most
        self._size = float(most)

    @property
    def size(self) -> int:
        return int(self._size)

    def narrow(self) -> None:
        self._size = max(1.0, self._size - 1)

    def widen(self) -> None:
        self._size = min(self.most, self._size + _RECOVERY)


@dataclass
class Budget:
    """Rows in different processes cannot share a running total, so each one under way is held to cost the mean."""

    limit: float
    spent: float = 0.0
    rows: int = 0

    def add(self, cost: float | None) -> None:
        if cost:
            self.spent += cost
            self.rows += 1

    def has_room(self, under_way: int) -> bool:
        """A row on its own always has: the limit is then held call by call."""
        return not under_way or (under_way < 2 * self.rows and self._held(under_way + 1) <= self.limit)

    def share(self, under_way: int) -> Spending:
        return Spending(self.limit, self._held(under_way))

    def _held(self, under_way: int) -> float:
        return self.spent + (under_way * self.spent / self.rows if self.rows else 0.0)


@dataclass
class Streak:
    """Tells a fault that will hit every row from one that belongs to some rows."""

    any_good: bool
    _cause: str = ""
    _same: int = 0
    _sure: int = 0

    def is_hopeless(self, done: Done, failed_before: bool) -> bool:
        if done.error is None:
            self.any_good, self._same, self._sure = True, 0, 0
            return False
        self._sure = self._sure + 1 if done.obstacle else 0
        # The rows that failed before stand together in a later run, and must not keep it from reaching the others.
        if not failed_before:
            cause = re.sub(r"\w*\d\w*", "", done.error)
            self._cause, self._same = cause, self._same + 1 if cause == self._cause else 1
        return self._sure >= _SURE_STREAK or self._same >= (_LATER_STREAK if self.any_good else _FIRST_STREAK)
