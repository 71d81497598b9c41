"""A batch against a server that fails one call in twenty, killed three times on the way. Linux only.

python -m benchmarks.scripts.batch_endurance [ROWS]
"""

import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.inputs import small_prompt
from benchmarks.model_server import model_server

_KILLS = 3
_MOST_GROWTH = 1.15


@dataclass
class Endurance:
    exit_codes: list[int] = field(default_factory=list)
    megabytes: list[float] = field(default_factory=list)
    """The resident memory of the largest process, sampled while rows are written."""
    orphans: int = 0
    workers: int = 0
    right: bool = False
    calls: int = 0


def endure(folder: Path, rows: int, stop: int = signal.SIGKILL, kills: int = _KILLS) -> Endurance:
    found, out = Endurance(), folder / "out.jsonl"
    with model_server(0.005, 0.05) as server:
        (folder / "ask.genai.yaml").write_text(small_prompt(server.url)["ask.genai.yaml"])
        (folder / "rows.csv").write_text("question\n" + "".join(f"mark{row}\n" for row in range(1, rows + 1)))
        environment = {"HOME": str(folder), "PROMPTC_WARM": "0", "OPENAI_API_KEY": "x", "OPENAI_BASE_URL": server.url}
        command = [sys.executable, "-m", "promptc", "batch", "ask", "rows.csv", "--out", out.name, "--concurrency=64"]
        # A row may fail on all its attempts, and then takes one more run.
        while len(found.exit_codes) < kills + 3 and 0 not in found.exit_codes:
            turn = len(found.exit_codes)
            with subprocess.Popen(command, cwd=folder, env=environment, start_new_session=True) as process:
                # The last run is the longest, so that a leak has time to show.
                _watch(process, out, rows * (turn + 1) // (2 * kills) if turn < kills else None, stop, found)
            found.exit_codes.append(process.returncode)
        found.calls = server.take_count()
    with out.open() as lines:
        results = [(each["row"], each["text"]) for each in map(json.loads, lines)]
    found.right = results == [(row, f"seen{row}") for row in range(1, rows + 1)]
    return found


def _watch(process: "subprocess.Popen[bytes]", out: Path, kill_at: int | None, stop: int, found: Endurance) -> None:
    workers: set[int] = set()
    lines = offset = 0
    earlier = out.stat().st_size if out.exists() else 0
    while process.poll() is None:
        time.sleep(0.02)
        with suppress(FileNotFoundError, ProcessLookupError), out.open("rb") as stream:
            stream.seek(offset)
            added = stream.read()
            lines, offset = lines + added.count(b"\n"), offset + len(added)
            workers.update(map(int, Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()))
            if added and offset > earlier:
                found.megabytes.append(max(map(_megabytes, [process.pid, *workers])))
        if kill_at and lines >= kill_at and offset > earlier:
            # Ctrl-C reaches the whole group. A kill is for the parent alone, and its workers must notice.
            (os.killpg if stop == signal.SIGINT else os.kill)(process.pid, stop)
            process.wait()
    deadline = time.monotonic() + 10
    while any(map(_megabytes, workers)) and time.monotonic() < deadline:
        time.sleep(0.02)
    found.workers += len(workers)
    found.orphans += sum(bool(_megabytes(pid)) for pid in workers)


def _megabytes(pid: int) -> float:
    """0 for a process that has ended."""
    with suppress(FileNotFoundError, ProcessLookupError):
        return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20
    return 0


def main() -> int:
    rows, started = int(sys.argv[1]) if sys.argv[1:] else 100_000, time.monotonic()
    with tempfile.TemporaryDirectory() as folder:
        found = endure(Path(folder), rows)
    early, peak = max(found.megabytes[: len(found.megabytes) // 20 + 1]), max(found.megabytes)
    print(f"{rows:,} rows in {time.monotonic() - started:.0f} s, {found.calls:,} calls, exit codes {found.exit_codes}")
    print(f"each row once, in order, with its own answer: {found.right}; workers left behind: {found.orphans}")
    print(f"largest process: {early:.0f} MB in the first twentieth, {peak:.0f} MB at most")
    killed = found.exit_codes.count(-signal.SIGKILL) == _KILLS
    return int(not (found.right and killed and not found.orphans and peak <= early * _MOST_GROWTH))


if __name__ == "__main__":
    sys.exit(main())
