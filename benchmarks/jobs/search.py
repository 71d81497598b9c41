"""A repeated search, by words and by vectors, over passages that are already indexed."""

import random
from itertools import accumulate

from benchmarks.job import Goal, Job, script, shows

_PASSAGES_A_FILE = 10


def _files(passages: int) -> dict[str, str]:
    """Sections that are each one passage, of words as unevenly frequent as in real text."""
    chance = random.Random(0)
    words = ["the", "of", "harbour", *("".join(chance.choices("bcdfgklmnprst", k=6)) for _ in range(20_000))]
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))

    def section(number: int) -> str:
        title = "The lighthouse of the harbour" if number == 777 else f"Section {number}"
        return f"# {title}\n" + " ".join(chance.choices(words, cum_weights=weights, k=200))[:800] + "\n\n"

    starts = range(0, passages, _PASSAGES_A_FILE)
    return {f"docs/{n:06}.md": "".join(map(section, range(n, n + _PASSAGES_A_FILE))) for n in starts}


def _job(kind: str, passages: int, goal: Goal) -> Job:
    return Job(
        f"search-{kind}-{passages}",
        lambda _: _files(passages),
        [script("promptc", "promptc_searches.py", kind)],
        shows("best: docs/000770.md", f"passages: {passages}\n"),
        [goal],
        runs=3,
        settle=2,
        self_timed=True,
    )


JOBS = [_job(kind, 10_000, Goal(seconds=0.1)) for kind in ("words", "vectors")]
