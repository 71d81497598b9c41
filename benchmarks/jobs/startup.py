"""`compile` and `run` of one small spec, with and without the warm process."""

from benchmarks.inputs import QUESTION, SYSTEM, small_prompt
from benchmarks.job import Contender, Goal, Job, answers, genaiscript, promptc, script, shows


def _compile(name: str, warm: bool, *goals: Goal) -> Job:
    contenders = [
        promptc("compile", "ask", "--var", "question=mark0", "--format", "messages", warm=warm),
        script("prompty-0.1.50", "prompty_once.py", "prepare", "v1.prompty", peer="prompty-0.1.50"),
        script("prompty-2.1", "prompty_once.py", "prepare", "v2.prompty", peer="prompty-2.1"),
        genaiscript("ask", "--vars", "question=mark0", "--model", "echo"),
    ]
    return Job(name, small_prompt, contenders, shows(SYSTEM, f"{QUESTION}mark0"), goals, runs=11, settle=8 * warm)


def _run(name: str, warm: bool, goal: Goal) -> Job:
    contenders = [
        promptc("run", "ask", "--var", "question=mark0", warm=warm),
        Contender("llm", ["{bin}/llm", "--no-log", "-t", "llm.yaml", "-p", "question", "mark0"], "llm"),
        script("prompty-2.1", "prompty_once.py", "invoke", "v2.prompty", peer="prompty-2.1"),
        genaiscript("ask", "--vars", "question=mark0"),
        script("litellm", "litellm_rows.py", "1"),
    ]
    return Job(name, small_prompt, contenders, answers(1), [goal], runs=11, settle=8 * warm)


JOBS = [
    _compile("compile-cold", False),
    _compile("compile-warm", True, Goal(share=0.5)),
    _run("run-cold", False, Goal(share=1.1, of="litellm")),
    _run("run-warm", True, Goal(share=0.2)),
]
