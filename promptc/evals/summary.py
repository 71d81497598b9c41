"""Trials gathered by test and by model, for every kind of report."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from promptc.evals.cases import Trial
from promptc.request import Usage


@dataclass(frozen=True)
class Tally:
    """Some trials: the repeats of one test with one model, or all of a model's."""

    trials: Sequence[Trial]

    @property
    def passed(self) -> int:
        return sum(trial.status == "passed" for trial in self.trials)

    @property
    def status(self) -> str:
        """A trial that broke says nothing on whether a test is flaky."""
        found = {trial.status for trial in self.trials}
        if {"passed", "failed"} <= found:
            return "flaky"
        return "error" if "error" in found else found.pop()

    @property
    def rate(self) -> str:
        """Rounded down, so that 100% means all."""
        return f"{self.passed * 100 // len(self.trials)}%"

    @property
    def cost(self) -> float | None:
        return sum((trial.usage for trial in self.trials), Usage()).cost

    @property
    def seconds(self) -> float:
        """The mean of those that ran to their end."""
        return fmean([trial.seconds for trial in self.trials if trial.seconds] or [0])


def by_test(trials: Sequence[Trial]) -> list[Tally]:
    groups: dict[object, list[Trial]] = {}
    for trial in trials:
        groups.setdefault((trial.position.path, trial.spec, trial.test, trial.model), []).append(trial)
    return [Tally(group) for group in groups.values()]


def by_model(trials: Sequence[Trial]) -> dict[str | None, Tally]:
    ran = [trial for trial in trials if not trial.faults]
    models = dict.fromkeys(trial.model for trial in ran)
    return {model: Tally([trial for trial in ran if trial.model == model]) for model in models}


def headline(trials: Sequence[Trial]) -> str:
    statuses = [tally.status for tally in by_test(trials)]
    counts = {status: statuses.count(status) for status in ("passed", "failed", "flaky", "error")}
    return ", ".join(f"{n} {status}{'s' * (status == 'error' and n > 1)}" for status, n in counts.items() if n)


def provenance(trials: Sequence[Trial]) -> str:
    """Where the answers came from, unless from a model just now."""
    sources = {trial.source for trial in trials if not trial.faults}
    if "scripted" in sources:
        return f"{'Some answers' if len(sources) > 1 else 'The answers'} are scripted, and say nothing about a model."
    return "Replayed: cost and time are as recorded." if "replayed" in sources else ""
