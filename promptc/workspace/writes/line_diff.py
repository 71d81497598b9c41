"""Compares two lists of lines, in time that stays near linear for a large file with many small changes."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from difflib import Match, SequenceMatcher


class LineMatcher(SequenceMatcher[str]):
    """Pins the lines that occur once on each side, as patience diff does, and leaves difflib the gaps."""

    def __init__(self, old: list[str], new: list[str]) -> None:
        super().__init__()
        self.old, self.new = old, new

    def get_matching_blocks(self) -> list[Match]:
        blocks: list[Match] = []
        for a, b, size in self._matches():
            if blocks and (last := blocks[-1]).a + last.size == a and last.b + last.size == b:
                blocks[-1] = Match(last.a, last.b, last.size + size)
            elif size:
                blocks.append(Match(a, b, size))
        return [*blocks, Match(len(self.old), len(self.new), 0)]

    def _matches(self) -> Iterator[tuple[int, int, int]]:
        a = b = 0
        for pin_a, pin_b in [*_pins(self.old, self.new), (len(self.old), len(self.new))]:
            if pin_a > a and pin_b > b:
                yield from ((a + i, b + j, size) for i, j, size in _gap(self.old[a:pin_a], self.new[b:pin_b]))
            yield pin_a, pin_b, int(pin_a < len(self.old))
            a, b = pin_a + 1, pin_b + 1


def unified_hunks(old: list[str], new: list[str]) -> Iterator[str]:
    """The lines of a unified diff, below its file header."""
    for group in LineMatcher(old, new).get_grouped_opcodes():
        yield f"@@ -{_span(group[0][1], group[-1][2])} +{_span(group[0][3], group[-1][4])} @@\n"
        for tag, old_start, old_end, start, end in group:
            yield from ((" " if tag == "equal" else "-") + line for line in old[old_start:old_end])
            if tag != "equal":
                yield from ("+" + line for line in new[start:end])


def _span(start: int, end: int) -> str:
    return str(end) if end - start == 1 else f"{start + (end > start)},{end - start}"


def _pins(old: list[str], new: list[str]) -> list[tuple[int, int]]:
    """The longest run of unique lines that both sides have in the same order."""
    in_old, in_new = Counter(old), Counter(new)
    places = {line: index for index, line in enumerate(new) if in_old[line] == in_new[line] == 1}
    source: dict[int, int] = {}
    previous: dict[int, int] = {}
    tops: list[int] = []
    for index, line in enumerate(old):
        if (place := places.get(line)) is not None:
            pile = bisect_left(tops, place)
            source[place], previous[place] = index, tops[pile - 1] if pile else -1
            tops[pile : pile + 1] = [place]
    pins, place = [], tops[-1] if tops else -1
    while place >= 0:
        pins.append((source[place], place))
        place = previous[place]
    return pins[::-1]


def _gap(old: list[str], new: list[str]) -> Iterator[tuple[int, int, int]]:
    """The equal start and end are set aside first, since difflib skips lines that repeat often."""
    shared = min(len(old), len(new))
    head = next((index for index in range(shared) if old[index] != new[index]), shared)
    tail = next((index for index in range(shared - head) if old[-1 - index] != new[-1 - index]), shared - head)
    yield 0, 0, head
    middle = SequenceMatcher(None, old[head : len(old) - tail], new[head : len(new) - tail])
    yield from ((head + a, head + b, size) for a, b, size in middle.get_matching_blocks())
    yield len(old) - tail, len(new) - tail, tail
