"""Many files: fitted into one request's budget, and one request for each."""

import random

from benchmarks.inputs import MODEL
from benchmarks.job import Goal, Job, Outcome, answers, genaiscript, promptc

_WORDS = ["harbour", "traffic", "rose", "fell", "ships", "cargo", "the", "of", "in", "weekly", "report", "crane"]

_SPECS = {
    "flex.genai.yaml": f"model: openai:{MODEL}\nsystem: []\nflexTokens: 20000\n"
    "prompt: |\n  {{ def('FILE', files, flex=1) }}\n  Summarize the files.\n",
    "genaisrc/flex.genai.mjs": "script({system: [], flexTokens: 20000})\n"
    'def("FILE", env.files, {flex: 1})\n$`Summarize the files.`\n',
    "each.genai.yaml": f"model: openai:{MODEL}\nsystem: []\neach: files\n"
    "prompt: |\n  {{ def('FILE', item) }}\n  Summarize the file.\n",
    "genaisrc/each.genai.mjs": f"""\
script({{model: "openai:{MODEL}", system: [], modelConcurrency: {{"openai:{MODEL}": 64}}}})
const results = await host.promiseQueue(64).mapAll(env.files, (file) =>
  runPrompt((_) => {{
    _.def("FILE", file)
    _.$`Summarize the file.`
  }}, {{model: "openai:{MODEL}", system: [], modelConcurrency: {{"openai:{MODEL}": 64}}}}))
console.log(results.map((result) => result.text).join("\\n"))
""",
}


def _files(count: int, size: int) -> dict[str, str]:
    """The specs, and `count` different files of `size` bytes."""
    chance = random.Random(0)
    lines = [" ".join(chance.choices(_WORDS, k=12)) for _ in range(2000)]
    texts = ("\n".join([f"mark{number}", *chance.choices(lines, k=80)])[: size - 1] + "\n" for number in range(count))
    return _SPECS | {f"data/{number:05}.txt": text for number, text in enumerate(texts)}


def _fitted(outcome: Outcome) -> str | None:
    if "Summarize the files." not in outcome.output or "data/00000.txt" not in outcome.output:
        return "the output lacks the prompt or the first file"
    return f"it made {outcome.requests} model calls" if outcome.requests else None


def _flex(name: str, count: int, *goals: Goal, warm: bool = False, peer: bool = True) -> Job:
    contenders = [promptc("compile", "flex", "data/*.txt", "--format", "messages", warm=warm)]
    contenders += [genaiscript("flex", "data/*.txt", "--model", "echo")] * peer
    return Job(name, lambda _: _files(count, 4096), contenders, _fitted, goals, runs=3, settle=8 * warm)


def _each(name: str, count: int, *goals: Goal, warm: bool = False, peer: bool = True) -> Job:
    contenders = [promptc("run", "each", "data/*.txt", "--concurrency", "64", warm=warm)]
    contenders += [genaiscript("each", "data/*.txt")] * peer
    return Job(
        name, lambda _: _files(count, 200), contenders, answers(count), goals, runs=3, latency=0.05, settle=8 * warm
    )


JOBS = [
    _flex("flex-1000-cold", 1000, Goal(share=0.1, megabytes=200)),
    _flex("flex-1000-warm", 1000, Goal(share=0.1), warm=True),
    # The larger sizes show growth, and would take the peer many minutes.
    _flex("flex-10000-cold", 10000, Goal(share=10, of="flex-1000-cold"), peer=False),
    _each("each-1000-cold", 1000, Goal(share=1 / 3)),
    _each("each-1000-warm", 1000, Goal(share=1 / 3), warm=True),
    _each("each-10000-warm", 10000, Goal(share=10, of="each-1000-warm"), warm=True, peer=False),
]
