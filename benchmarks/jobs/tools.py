"""What one turn of the tool loop costs, apart from the model call."""

from benchmarks.inputs import MODEL
from benchmarks.job import Goal, Job, script, shows

_TURNS = 50
_FILES = {
    "notes.md": "The harbour opens at six, and the first ferry leaves at seven.\n" * 64,
    "sums.py": "def add(a: float, b: float):\n    return a + b\n",
    "work.genai.yaml": f"model: openai:{MODEL}\nprompt: Work it out.\ntools:\n"
    "  - fs_read_file\n  - python: sums.py:add\n"
    "  - {name: twice, parameters: {n: 1}, text: '{{ n * 2 }}'}\n",
}

JOBS = [
    Job(
        "tool-turn",
        lambda _: _FILES,
        [script("promptc", "promptc_tool_turns.py", str(_TURNS))],
        shows(f"results: {_TURNS}, errors: 0\n"),
        [Goal(seconds=0.005)],
        self_timed=True,
    )
]
