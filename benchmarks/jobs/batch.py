"""1,000 rows at 50 ms a call, 64 at once."""

from benchmarks.inputs import MODEL, small_prompt
from benchmarks.job import Contender, Goal, Job, answers, promptc, script

_ROWS = 1000


def _files(url: str) -> dict[str, str]:
    return small_prompt(url) | {
        "rows.csv": "question\n" + "".join(f"mark{row}\n" for row in range(_ROWS)),
        "promptfooconfig.yaml": "prompts: [file://messages.json]\ntests: file://rows.csv\n"
        f"providers: [{{id: 'openai:chat:{MODEL}', config: {{apiBaseUrl: '{url}'}}}}]\n",
    }


_PROMPTFOO = ["{bin}/promptfoo", "eval", "-j", "64", "--no-cache", "--no-write", "--no-table", "--no-progress-bar"]

JOBS = [
    Job(
        "batch",
        _files,
        [
            promptc(
                "batch",
                "ask",
                "rows.csv",
                "--out",
                "out.jsonl",
                "--concurrency",
                "64",
                warm=True,
                result_file="out.jsonl",
            ),
            script("prompty-2.1", "prompty_rows.py", str(_ROWS), peer="prompty-2.1"),
            script("litellm", "litellm_rows.py", str(_ROWS)),
            Contender("promptfoo", [*_PROMPTFOO, "--output", "out.jsonl"], "promptfoo", result_file="out.jsonl"),
        ],
        answers(_ROWS),
        [Goal(share=0.5, of="promptfoo"), Goal(share=0.5)],
        runs=3,
        latency=0.05,
        settle=5,
    )
]
