"""Places blocks in a request so that it stays under its ceiling and, when something must be cut, fills it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from promptc.compiler.context.blocks import Block
from promptc.compiler.context.report import Layout, report
from promptc.compiler.context.sections import Filled, Section
from promptc.compiler.context.shares import share, tokens_of
from promptc.compiler.pieces import Piece
from promptc.compiler.tokens import MESSAGE_TOKENS, REQUEST_TOKENS, count_request, surely_fits
from promptc.errors import InputError
from promptc.request import Message, ToolSchema

__all__ = ["Layout", "OverBudgetError", "lay_out"]

_UNUSED = 0.03
"""The part of the ceiling that may go unused, so that cuts can fall on line ends."""
_LINE_TOKENS = 16
_SEAM_TOKENS = 4
"""How far a block's count can be off, where its text joins the text around it."""

_Fills = list[Filled | None]


class OverBudgetError(InputError):
    """The part of a request that cannot be cut is over the ceiling."""


def lay_out(
    pieces: list[Piece],
    assemble: Callable[[list[Piece]], list[Message]],
    *,
    tools: Sequence[ToolSchema],
    schema: Mapping[str, Any] | None,
    ceiling: int | None,
    ceiling_name: str,
    encoding: str,
) -> Layout:
    sections = [Section(piece, encoding) for piece in pieces if isinstance(piece, Block)]
    draft = _Draft(pieces, sections, assemble, tools, schema, ceiling or 0, ceiling_name, encoding)
    fills = _whole(sections, ceiling)
    messages = None if fills is None else draft.messages(fills)
    if fills is None or messages is None or not (ceiling is None or surely_fits(messages, tools, schema, ceiling)):
        fills = draft.fit()
        messages = draft.messages(fills)
    return report(messages, sections, fills, ceiling_name) if sections else Layout(messages)


def _whole(sections: Sequence[Section], chars: int | None) -> _Fills | None:
    """Every block uncut, unless that is more characters than could fit without counting."""
    fills: _Fills = []
    for section in sections:
        filled = section.whole(chars)
        if filled is None:
            return None
        fills.append(filled)
        chars = None if chars is None else chars - sum(len(shown.text) for shown in filled.shown.values())
    return fills


@dataclass
class _Draft:
    pieces: list[Piece]
    sections: list[Section]
    assemble: Callable[[list[Piece]], list[Message]]
    tools: Sequence[ToolSchema]
    schema: Mapping[str, Any] | None
    ceiling: int
    ceiling_name: str
    encoding: str

    def messages(self, fills: _Fills) -> list[Message]:
        if not self.sections:
            return self.assemble(self.pieces)
        return self.assemble(_placed(self.pieces, map(Section.pieces, self.sections, fills)))

    def fit(self) -> _Fills:
        fixed = self._fixed()
        base = self._count(self.messages(fixed))
        if base > self.ceiling:
            raise self._too_long(f"{base:,} tokens" if base <= 2 * self.ceiling else "more than twice as many")
        weights = {at: s.block.options.flex for at, s in enumerate(self.sections) if s.block.options.flex and s.fences}
        if not weights:
            return fixed
        flexible = [self.sections[at] for at in weights]

        def filled(room: int, spare: int) -> tuple[_Fills, list[Message], int]:
            results = dict(zip(weights, share(flexible, list(weights.values()), room, spare, give=0.1), strict=True))
            fills = [results.get(at, own) for at, own in enumerate(fixed)]
            return fills, self.messages(fills), sum(map(tokens_of, results.values()))

        room = self.ceiling - base
        generous = room + _SEAM_TOKENS * len(flexible)
        if _all_fit(flexible, generous):
            fills, messages, _ = filled(generous + len(flexible), 0)
            if self._count(messages) <= self.ceiling:
                return fills

        # Blocks are counted apart, so the whole is counted too, and the room is corrected by the difference.
        messages = self.messages([own or Filled({}) for own in fixed])
        room -= MESSAGE_TOKENS * (len(messages) - len(self.messages(fixed)))
        unused = int(self.ceiling * _UNUSED)
        overhead = REQUEST_TOKENS + MESSAGE_TOKENS * len(messages)
        # The texts alone fill the ceiling that well too, unless it is so low that ordinary lines would be split.
        spare = max(unused - overhead, min(unused, _LINE_TOKENS))
        best, most, corrected = fixed, base, False
        while room > 0:
            fills, messages, used = filled(room, spare)
            total = self._count(messages)
            if total > self.ceiling:
                room = min(room - 1, self.ceiling - (total - used))
                continue
            if total > most:
                best, most = fills, total
            if self.ceiling - total <= spare or corrected:
                break
            room, spare, corrected = self.ceiling - (total - used), spare // 2, True
        return best

    def _fixed(self) -> _Fills:
        """The blocks that are never cut to fit. Reading stops as soon as they are surely too long."""
        fills: _Fills = []
        room = 2 * self.ceiling + _SEAM_TOKENS * len(self.sections)
        for section in self.sections:
            is_fixed = not section.block.options.flex
            if is_fixed and section.need(room) > room:
                raise self._too_long(f"more than twice as many, at block {section.block.name}")
            fills.append(section.fit(room, 0) if is_fixed else None)
            room -= tokens_of(fills[-1])
        return fills

    def _count(self, messages: list[Message]) -> int:
        return count_request(messages, self.tools, self.schema, self.encoding, stop_after=2 * self.ceiling)

    def _too_long(self, amount: str) -> OverBudgetError:
        return OverBudgetError(
            f"the request does not fit {self.ceiling_name} ({self.ceiling:,} tokens): its fixed part takes {amount}",
            hint="give large def() blocks flex=1 or maxTokens, pass fewer files, or split the work with chunk()",
        )


def _all_fit(sections: Sequence[Section], room: int) -> bool:
    for section in sections:
        room -= section.need(room)
        if room < 0:
            return False
    return True


def _placed(pieces: Iterable[Piece], contents: Iterator[list[Piece]]) -> list[Piece]:
    """The pieces with each block replaced by its content, on lines of its own."""
    placed: list[Piece] = []
    at_line_start, after_block, after_nothing = True, False, False
    for piece in pieces:
        if isinstance(piece, Block):
            content = next(contents)
            if content:
                placed += content if at_line_start else ["\n", *content]
                at_line_start, after_block = False, True
            # A block that shows nothing takes its line with it.
            after_nothing = at_line_start
            continue
        if after_nothing and isinstance(piece, str) and piece:
            piece, after_nothing = piece.removeprefix("\n"), False
        if piece == "":
            continue
        if after_block and not (isinstance(piece, str) and piece[0] == "\n"):
            placed.append("\n")
        placed.append(piece)
        at_line_start, after_block, after_nothing = isinstance(piece, str) and piece[-1] == "\n", False, False
    return placed
