"""Times promptc beside its peers, and prints a Markdown table."""

import argparse
import importlib
import pkgutil
import signal
import sys
import tempfile
from pathlib import Path

from benchmarks import jobs
from benchmarks.job import Job
from benchmarks.measure import Samples, measure
from benchmarks.report import HEADER, rows


def all_jobs() -> list[Job]:
    modules = [importlib.import_module(f"{jobs.__name__}.{each.name}") for each in pkgutil.iter_modules(jobs.__path__)]
    return [job for module in modules for job in module.JOBS]


def main() -> int:
    known = all_jobs()
    parser = argparse.ArgumentParser(
        "python -m benchmarks", description=__doc__, epilog=f"Jobs: {', '.join(job.name for job in known)}."
    )
    parser.add_argument("jobs", nargs="*", metavar="JOB", help="a job, or the words that jobs start with; default all")
    parser.add_argument("--only", action="append", metavar="CONTENDER", help="leave the other contenders out")
    parser.add_argument("--once", action="store_true", help="one run with no warm-up, to see that a job works")
    options = parser.parse_args()

    def matches(job: Job, word: str) -> bool:
        return f"{job.name}-".startswith(f"{word}-")

    for word in options.jobs:
        if not any(matches(job, word) for job in known):
            parser.error(f"unknown job '{word}'. {parser.epilog}")
    chosen = [job for job in known if not options.jobs or any(matches(job, word) for word in options.jobs)]
    names = {each.name for job in chosen for each in job.contenders}
    if unknown := set(options.only or ()) - names:
        parser.error(f"unknown contender '{unknown.pop()}'; choose from {', '.join(sorted(names))}")

    results: dict[str, dict[str, Samples]] = {}
    print(HEADER, flush=True)
    with tempfile.TemporaryDirectory() as home:
        for job in chosen:
            if contenders := [each for each in job.contenders if each.name in (options.only or names)]:
                runs = 1 if options.once else job.runs
                results[job.name] = measure(job, contenders, runs, not options.once, Path(home))
                print(*rows(job, results), sep="\n", flush=True)
    return int(any(samples.failure for each in results.values() for samples in each.values()))


if __name__ == "__main__":
    # Unwinding is what stops the model server and the contender.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.exit(main())
