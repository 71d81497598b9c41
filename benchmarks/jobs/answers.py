"""Reading the edits of a large answer, a third in each form."""

from benchmarks.job import Goal, Job, script, shows

_LINES = [f"value_{number:03} = compute(value, {number:03})  # a line of code\n" for number in range(104)]
_OLD, _NEW = _LINES[:52], _LINES[52:]
_FENCES = (
    f"```python\n{''.join(_LINES)}```",
    f"```diff\n@@ -1,52 +1,52 @@\n-{'-'.join(_OLD)}+{'+'.join(_NEW)}```",
    f"```python\n<<<<<<< SEARCH\n{''.join(_OLD)}=======\n{''.join(_NEW)}>>>>>>> REPLACE\n```",
)


def answer(edits: int) -> str:
    """About 5 kB for each edit."""
    return "".join(f"Next:\n\n**FILE src/m{number}.py:**\n{_FENCES[number % 3]}\n\n" for number in range(edits))


def _job(name: str, edits: int, goal: Goal) -> Job:
    return Job(
        name,
        lambda _: {"answer.md": answer(edits)},
        [script("promptc", "promptc_answers.py", "answer.md")],
        shows(f"{edits} edits, the last to src/m{edits - 1}.py"),
        [goal],
        self_timed=True,
    )


JOBS = [
    _job("answer-1mb", 200, Goal(seconds=0.1)),
    _job("answer-10mb", 2000, Goal(share=10, of="answer-1mb")),
]
