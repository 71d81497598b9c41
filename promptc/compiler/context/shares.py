"""Shares a number of tokens among claims: the blocks of a request, or the files of a block."""

from collections.abc import Sequence
from typing import Protocol, TypeVar

from promptc.compiler.context.fences import SPARE_TOKENS


class Counted(Protocol):
    @property
    def tokens(self) -> int: ...


_Result = TypeVar("_Result", bound=Counted, covariant=True)


class Claim(Protocol[_Result]):
    def need(self, limit: int) -> int:
        """The tokens that it takes uncut, or some number above `limit` when there are more."""

    def fit(self, limit: int, spare: int) -> _Result | None:
        """The most of it that `limit` tokens hold, less up to `spare` for a tidy cut."""


def share(
    claims: Sequence[Claim[_Result]], weights: Sequence[float], room: int, spare: int, give: float
) -> list[_Result | None]:
    """Share `room` by weight, and leave at most `spare` of it unused when a claim is cut.

    For a tidy cut a claim may pass on the part `give` of its share.
    """
    results: list[_Result | None] = [None] * len(claims)
    hungry = sorted(range(len(claims)), key=weights.__getitem__)
    while hungry:
        unit = room / sum(weights[at] for at in hungry)
        limits = {at: min(room, int(unit * weights[at])) for at in hungry}
        sated = {at for at, limit in limits.items() if claims[at].need(limit) <= limit}
        if not sated:
            break
        for at in sated:
            results[at] = claims[at].fit(limits[at], 0)
            room -= tokens_of(results[at])
        hungry = [at for at in hungry if at not in sated]

    weight = sum(weights[at] for at in hungry)
    for at in hungry:
        limit = room if at == hungry[-1] else int(room * weights[at] / weight)
        results[at] = claims[at].fit(limit, max(int(limit * give), SPARE_TOKENS))
        room -= tokens_of(results[at])
        weight -= weights[at]

    # What tidy cuts left over goes out as whole lines if it can, and else as part of a line.
    for tidy in (True, False):
        for at in reversed(hungry):
            if room <= spare:
                return results
            had = tokens_of(results[at])
            more = claims[at].fit(had + room, had + room if tidy else spare)
            if tokens_of(more) > had:
                results[at] = more
                room -= tokens_of(more) - had
    return results


def tokens_of(result: Counted | None) -> int:
    return result.tokens if result else 0
