"""The playground: its preview after a keystroke, and many runs at once."""

from benchmarks.job import Goal, Job, answers, script, shows

RUNS = 50

_HEAD = """\
title: A long spec
parameters:
  topic: {type: string, default: harbours}
  points: [cost, safety]
  strict: true
prompt: |
  The topic is {{ topic }}.
"""
_SECTION = """\
  ## Part NUMBER on {{ topic }}
  Read what the report says in this part, and weigh it against what came before.
  {% for point in points %}- Comment on {{ point | upper }}.{% endfor %}
  {% if strict %}Quote the report for each claim.{% endif %}
"""
_LINES = (_HEAD + "".join(_SECTION.replace("NUMBER", str(number)) for number in range(125))).splitlines(True)[:500]

JOBS = [
    Job(
        "playground-preview",
        lambda _: {"long.genai.yaml": "".join(_LINES), "ready.genai.yaml": "text: ready\n"},
        [script("promptc", "promptc_playground.py", "preview")],
        shows("The topic is harbours and all the ships that call at them."),
        [Goal(seconds=0.05)],
        runs=3,
        self_timed=True,
    ),
    Job(
        f"playground-{RUNS}-runs",
        lambda _: {"echo.genai.yaml": "prompt: '{{ word }}'\n"},
        [script("promptc", "promptc_playground.py", "runs", str(RUNS))],
        answers(RUNS + 1),
        # Any run that waited for another would take the model's latency twice.
        [Goal(seconds=2)],
        runs=3,
        latency=1.0,
        self_timed=True,
    ),
]
