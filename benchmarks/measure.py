"""Runs a job's contenders in turns, as whole processes."""

import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.job import SCRIPTS, BenchmarkError, Contender, Job, Outcome
from benchmarks.model_server import ModelServer, model_server
from benchmarks.peers import programs

_TIME_LIMIT = 900

_OFFLINE = {
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_MODE": "PRODUCTION",
    "DO_NOT_TRACK": "1",
    "NO_UPDATE_NOTIFIER": "1",
    "PROMPTFOO_DISABLE_TELEMETRY": "1",
    "PROMPTFOO_DISABLE_UPDATE": "1",
    "PROMPTFOO_DISABLE_SHARING": "1",
    "PROMPTFOO_DISABLE_REMOTE_GENERATION": "1",
    "NODE_OPTIONS": f'--require "{SCRIPTS / "loopback_only.cjs"}"',
}


@dataclass
class Samples:
    seconds: list[float] = field(default_factory=list)
    megabytes: float = 0.0
    failure: str | None = None


def measure(job: Job, contenders: Sequence[Contender], runs: int, warm_up: bool, home: Path) -> dict[str, Samples]:
    results = {contender.name: Samples() for contender in contenders}
    with tempfile.TemporaryDirectory() as scratch, model_server(job.latency, job.failure_rate) as server:
        files = job.files(server.url)
        folders = [Path(scratch, str(number)) for number in range(len(contenders))]
        for folder in folders:
            for name, content in files.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        for turn in range(-warm_up, runs):
            for contender, folder in zip(contenders, folders, strict=True):
                samples = results[contender.name]
                if samples.failure:
                    continue
                try:
                    seconds, megabytes = _run(job, contender, folder, server, home)
                except (BenchmarkError, OSError) as error:
                    samples.failure = str(error)
                    print(f"{job.name}: {contender.name}: {error}", file=sys.stderr)
                    continue
                if turn >= 0:
                    samples.seconds.append(seconds)
                    samples.megabytes = max(samples.megabytes, megabytes)
                else:
                    # What a first run leaves to finish in the background must not slow the next contender.
                    time.sleep(job.settle if contender.name == "promptc" else 0)
    return results


def _run(job: Job, contender: Contender, folder: Path, server: ModelServer, home: Path) -> tuple[float, float]:
    path = [str(each) for each in programs(contender.peer)] if contender.peer else [str(Path(sys.executable).parent)]
    command = [part.replace("{bin}", path[0]).replace("{url}", server.url) for part in contender.command]
    # Nothing of the user's comes along: no key, proxy or configuration.
    environment = {
        **_OFFLINE,
        "PATH": os.pathsep.join([*path, os.environ["PATH"]]),
        "HOME": str(home),
        # A warm process leaves when its socket goes with this folder.
        "XDG_RUNTIME_DIR": str(home),
        "LANG": "C.UTF-8",
        "OPENAI_API_KEY": "sk-benchmark",
        "OPENAI_BASE_URL": server.url,
        "OPENAI_API_BASE": server.url,
        "PROMPTC_WARM": "0",
        **contender.environment,
    }
    if contender.result_file:
        (folder / contender.result_file).unlink(missing_ok=True)
    server.take_count()
    code, output, errors, seconds, megabytes = _time(command, folder, environment)
    if code != contender.exit_code:
        raise BenchmarkError(f"exit code {code}\n{(output + errors)[-2000:]}")
    if contender.result_file:
        output += (folder / contender.result_file).read_text(encoding="utf-8")
    if fault := job.check(Outcome(folder, output, errors, server.take_count())):
        raise BenchmarkError(f"{fault}\n{output[-1000:]}\n{errors[-1000:]}")
    if job.self_timed:
        if not (stated := re.search(r"^seconds: (\S+)$", output, re.MULTILINE)):
            raise BenchmarkError("the output has no line 'seconds: N'")
        seconds = float(stated[1])
    return seconds, megabytes


def _time(command: list[str], folder: Path, environment: dict[str, str]) -> tuple[int, str, str, float, float]:
    with tempfile.TemporaryDirectory() as scratch:
        out, err, figures = (Path(scratch, name) for name in ("out", "err", "figures"))
        with out.open("wb") as stdout, err.open("wb") as stderr:
            process = subprocess.Popen(
                [sys.executable, "-IS", str(SCRIPTS / "stopwatch.py"), str(figures), *command],
                cwd=folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,
            )
        try:
            process.wait(_TIME_LIMIT)
        except subprocess.TimeoutExpired:
            raise BenchmarkError(f"not done after {_TIME_LIMIT} s") from None
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
        output, errors = (file.read_text(encoding="utf-8", errors="replace") for file in (out, err))
        if process.returncode:
            raise BenchmarkError(f"could not start {command[0]}\n{errors[-300:]}")
        code, seconds, megabytes = figures.read_text().split()
    return int(code), output, errors, float(seconds), float(megabytes)
