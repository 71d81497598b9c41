"""`check` over many specs."""

import re
from dataclasses import replace

from benchmarks.job import Goal, Job, Outcome, promptc

_SPEC = """\
title: Review number {number}
model: small
temperature: 0.2
parameters:
  topic{number}: {{type: string, default: harbours}}
  points: [cost, safety]
prompt: |
  system:
  You review reports on {{{{ topic{number} }}}}.
  user:
  {{% for point in points %}}
  - Comment on {{{{ point | upper }}}}.
  {{% endfor %}}
"""


def _job(count: int, goal: Goal) -> Job:
    # One spec in a hundred has a fault, so that the output proves that the specs were read.
    faulty = set(range(99, count, 100))

    def files(_: str) -> dict[str, str]:
        return {
            f"genaisrc/{n // 100}/spec{n}.genai.yaml": _SPEC.format(number=n) + "temprature: 1\n" * (n in faulty)
            for n in range(count)
        }

    def check(outcome: Outcome) -> str | None:
        found = set(map(int, re.findall(r"spec(\d+)\.genai\.yaml:\d+:\d+", outcome.output + outcome.errors)))
        return None if found == faulty else f"it found faults in {len(found)} specs, and {len(faulty)} have one"

    return Job(f"check-{count}", files, [replace(promptc("check"), exit_code=2)], check, [goal], runs=3)


JOBS = [_job(1000, Goal(seconds=2)), _job(10000, Goal(share=10, of="check-1000"))]
