"""From a keystroke in a 500-line spec to its diagnostics, through a language client."""

from benchmarks.job import Goal, Job, script, shows

_STEP = """\
  - id: part{number}
    model: small
    prompt: |
      Write part {number} about {{{{ topic | upper }}}}.
      {{% if brief %}}Keep it short.{{% endif %}}
"""
_SPEC = "parameters:\n  topic: rain\n  brief: true\nsteps:\n" + "".join(_STEP.format(number=n) for n in range(99))

JOBS = [
    Job(
        "lsp-keystroke",
        lambda _: {"long.genai.yaml": _SPEC},
        [script("promptc", "promptc_keystrokes.py", "long.genai.yaml")],
        shows("unknown tool 'missing29'"),
        [Goal(seconds=0.05)],
        self_timed=True,
    )
]
