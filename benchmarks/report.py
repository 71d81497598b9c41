"""The results as a Markdown table."""

from collections.abc import Iterator, Mapping
from statistics import median

from benchmarks.job import Goal, Job
from benchmarks.measure import Samples

Results = Mapping[str, Mapping[str, Samples]]
"""By job, and then by contender."""

HEADER = "| job | contender | median | peak memory | promptc's share | goal |\n|---|---|---:|---:|---:|---|"


def rows(job: Job, results: Results) -> Iterator[str]:
    ours = _median(results[job.name].get("promptc"))
    for name, samples in results[job.name].items():
        seconds = _median(samples)
        if seconds is None:
            yield f"| {job.name} | {name} | failed | | | |"
            continue
        share = f"{ours / seconds:.2f}" if ours and name != "promptc" else ""
        goals = "; ".join(_verdict(goal, job, results) for goal in job.goals) if name == "promptc" else ""
        yield f"| {job.name} | {name} | {_duration(seconds)} | {samples.megabytes:,.0f} MB | {share} | {goals} |"


def _verdict(goal: Goal, job: Job, results: Results) -> str:
    mine = results[job.name]["promptc"]
    seconds = median(mine.seconds)
    bounds = []
    if goal.seconds is not None:
        bounds.append((_duration(goal.seconds), seconds <= goal.seconds))
    if goal.megabytes is not None:
        bounds.append((f"{goal.megabytes:g} MB", mine.megabytes <= goal.megabytes))
    if goal.share is not None:
        wanted = f"{round(goal.share, 2):g} × {goal.of or 'the fastest peer'}"
        base = _base(goal, job, results)
        if base is None:
            return f"{wanted}: not measured"
        bounds.append((f"{wanted} (is {seconds / base:.2f})", seconds <= goal.share * base))
    return f"{', '.join(text for text, _ in bounds)}: {'met' if all(met for _, met in bounds) else '**missed**'}"


def _base(goal: Goal, job: Job, results: Results) -> float | None:
    if goal.of:
        return _median(results[job.name].get(goal.of) or results.get(goal.of, {}).get("promptc"))
    # With one peer missing, the fastest is not known.
    peers = [_median(results[job.name].get(each.name)) for each in job.contenders if each.name != "promptc"]
    return min(filter(None, peers)) if peers and all(peers) else None


def _median(samples: Samples | None) -> float | None:
    return median(samples.seconds) if samples and not samples.failure else None


def _duration(seconds: float) -> str:
    if seconds >= 1:
        return f"{seconds:,.2f} s"
    return f"{seconds * 1e3:.3g} ms" if seconds >= 1e-3 else f"{seconds * 1e6:.0f} µs ({1 / seconds:,.0f}/s)"
