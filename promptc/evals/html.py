"""Trials as one page that needs no other file, no network and no script."""

from collections.abc import Callable, Sequence
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from promptc.evals.cases import Trial
from promptc.evals.summary import Tally, by_model, by_test, headline, provenance


def html_report(trials: Sequence[Trial], money: Callable[[float | None], str]) -> str:
    rows: dict[tuple[str, str], list[Tally]] = {}
    for tally in by_test(trials):
        rows.setdefault((tally.trials[0].spec, tally.trials[0].test), []).append(tally)
    ordered = sorted(rows.values(), key=lambda row: all(tally.status == "passed" for tally in row))
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    page = environment.from_string(Path(__file__).with_name("report.html").read_text(encoding="utf-8"))
    return page.render(
        headline=headline(trials), note=provenance(trials), models=by_model(trials), rows=ordered, money=money
    )
