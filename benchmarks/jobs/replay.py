"""500 tests, replayed from a recording that the job's own server gave."""

import os
import subprocess
import tempfile
from pathlib import Path

from benchmarks.inputs import MODEL, QUESTION
from benchmarks.job import PROMPTC, BenchmarkError, Goal, Job, promptc, shows

_TESTS = 500


def _files(url: str) -> dict[str, str]:
    tests = "".join(f"  - {{vars: {{question: mark{n}}}, keywords: seen{n}}}\n" for n in range(_TESTS))
    spec = f"model: openai:{MODEL}\nprompt: '{QUESTION}{{{{ question }}}}'\ntests:\n{tests}"
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "ask.genai.yaml").write_text(spec, encoding="utf-8")
        server = {"OPENAI_BASE_URL": url, "OPENAI_API_KEY": "sk-benchmark"}
        environment = {"PATH": os.environ["PATH"], "HOME": folder, "PROMPTC_WARM": "0", **server}
        command = [PROMPTC, "test", "--record", "--scripted", "--quiet"]
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
        if done.returncode:
            raise BenchmarkError(f"could not record\n{(done.stdout + done.stderr)[-2000:]}")
        return {"ask.genai.yaml": spec, "ask.recording.yaml": Path(folder, "ask.recording.yaml").read_text("utf-8")}


JOBS = [Job("replay", _files, [promptc("test", "--replay")], shows(f"{_TESTS} passed"), [Goal(seconds=2)])]
