"""A block as the model sees it: its label, its fences, and a line that names the files left out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from promptc.compiler.context.blocks import Block
from promptc.compiler.context.fences import Fence, Shown, quoted
from promptc.compiler.context.shares import share, tokens_of
from promptc.compiler.pieces import Part, Piece
from promptc.compiler.tokens import count_text

_USEFUL_TOKENS = 64
"""With less than this of each file, fewer files are shown instead."""
_NAMED = 5
_CACHE_MARK = Part({"type": "text", "text": "", "cache_control": {"type": "ephemeral"}})


@dataclass(frozen=True)
class Filled:
    shown: Mapping[int, Shown]
    """By the place of the entry in its block. An entry that is missing was left out."""
    left_out: str = ""
    tokens: int = 0


class Section:
    def __init__(self, block: Block, encoding: str) -> None:
        self.block = block
        self.fences = [Fence(entry, block.options, encoding) for entry in block.entries]
        self._encoding = encoding
        self._label = f"{block.name}:\n"
        self._footer = f"[{block.sliced}]\n" if block.sliced else ""

    def pieces(self, filled: Filled | None) -> list[Piece]:
        """With no line end after the last text."""
        if filled is None or not self.fences:
            return []
        pieces: list[Piece] = []
        texts = [self._label]
        for _, shown in sorted(filled.shown.items()):
            texts.append(shown.text)
            if shown.image:
                pieces += ["".join(texts), shown.image]
                texts = []
        if text := "".join([*texts, filled.left_out, self._footer]):
            pieces.append(text[:-1])
        return [*pieces, _CACHE_MARK] if self.block.options.cache_control else pieces

    def whole(self, chars: int | None) -> Filled | None:
        """Uncut and uncounted. None when that takes more than about `chars` characters."""
        shown = {}
        for at, fence in enumerate(self.fences):
            found = fence.whole(chars) if chars is None or chars > 0 else None
            if found is None:
                return None
            shown[at] = found
            chars = None if chars is None else chars - len(found.text)
        return Filled(shown)

    def need(self, limit: int) -> int:
        total = self._overhead
        for fence in self.fences:
            if total > limit:
                break
            total += fence.need(limit - total)
        return total

    def fit(self, limit: int, spare: int) -> Filled | None:
        if self.need(limit) <= limit:
            counted = (fence.fit(limit, 0) for fence in self.fences)
            return Filled({at: shown for at, shown in enumerate(counted) if shown}, tokens=self.need(limit))
        room = limit - self._overhead
        chosen = self._choose(room)
        while True:
            shown, line = self._share(chosen, room, spare)
            if len(shown) == len(chosen):
                break
            chosen = list(shown) or chosen[: len(chosen) // 2]
        used = sum(map(tokens_of, shown.values()))
        if line and room - used - self._count(line) > spare:
            shown, line = self._use_up(shown, line, room, spare)
        tokens = self._overhead + sum(map(tokens_of, shown.values())) + self._count(line)
        return Filled(shown, line, tokens) if tokens <= limit else None

    @cached_property
    def _overhead(self) -> int:
        return self._count(self._label + self._footer) if self.fences else 0

    @cached_property
    def _order(self) -> Sequence[int]:
        """The entries, from the end that is kept."""
        return range(len(self.fences))[:: -1 if self.block.options.keep == "tail" else 1]

    def _choose(self, room: int) -> list[int]:
        """As many entries as can each have a useful share."""
        least: dict[int, int] = {}
        total, takes_images = 0, True
        for at in self._order:
            fence = self.fences[at]
            if fence.is_image:
                takes_images = takes_images and fence.need(room) <= room - total
                if not takes_images:
                    continue
                least[at] = fence.need(room)
            else:
                useful = fence.frame + _USEFUL_TOKENS
                least[at] = min(useful, fence.need(useful))
            total += least[at]
            if total > room:
                break
        while len(least) > 1 and (total > room or total + self._count(self._left_out(list(least), _NAMED)) > room):
            total -= least.popitem()[1]
        return list(least)

    def _share(self, chosen: list[int], room: int, spare: int) -> tuple[dict[int, Shown], str]:
        line = self._left_out(chosen, _NAMED)
        if self._count(line) > room // 4:
            line = self._left_out(chosen, 0)
        fences = [self.fences[at] for at in chosen]
        room -= self._count(line)
        # An image cannot be cut, so it claims all that it needs.
        weights = [fence.need(room) if fence.is_image else fence.frame + _USEFUL_TOKENS for fence in fences]
        results = share(fences, weights, max(room, 0), spare, give=0.5)
        return {at: shown for at, shown in zip(chosen, results, strict=True) if shown}, line

    def _use_up(self, shown: dict[int, Shown], line: str, room: int, spare: int) -> tuple[dict[int, Shown], str]:
        """Spend what whole files left over on the start of one more, or else on naming more of the others."""
        room -= sum(map(tokens_of, shown.values()))
        following = next(at for at in self._order if at not in shown)
        for named in (_NAMED, 0):
            shorter = self._left_out([*shown, following], named)
            if more := self.fences[following].fit(room - self._count(shorter), spare):
                shown, line, room = {**shown, following: more}, shorter, room - more.tokens
                break
        for named in range(len(self.fences) - len(shown) + 1):
            longer = self._left_out(list(shown), named)
            if self._count(longer) > room or (named > _NAMED and room - self._count(line) <= spare):
                break
            line = longer
        return shown, line

    def _left_out(self, shown: list[int], named: int) -> str:
        count = len(self.fences) - len(shown)
        if not count:
            return ""
        kept = set(shown)
        files = (entry.file for at, entry in enumerate(self.block.entries) if at not in kept)
        paths = [quoted(file.path) for _, file in zip(range(named), files, strict=False) if file]
        names = f": {', '.join(paths)}{', ...' if len(paths) < count else ''}" if paths else ""
        return f"[{count} left out for lack of room{names}]\n"

    def _count(self, text: str) -> int:
        return count_text(text, self._encoding)
