"""One render of a spec that is already loaded."""

from benchmarks.inputs import QUESTION, SYSTEM, small_prompt
from benchmarks.job import Goal, Job, script, shows

_RENDERS = 5000

JOBS = [
    Job(
        "render",
        small_prompt,
        [
            script("promptc", "promptc_renders.py", str(_RENDERS)),
            script("dotpromptz", "dotpromptz_renders.py", str(_RENDERS), peer="dotpromptz"),
        ],
        shows(SYSTEM, f"{QUESTION}mark{_RENDERS - 1}"),
        [Goal(share=0.5)],
        self_timed=True,
    )
]
