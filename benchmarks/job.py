"""What a benchmark is made of."""

import re
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

SCRIPTS = Path(__file__).parent / "scripts"
PYTHON = sys.executable
PROMPTC = str(Path(sys.executable).with_name("promptc"))


class BenchmarkError(Exception):
    """A contender could not be installed, failed, or did not do the job."""


@dataclass(frozen=True)
class Outcome:
    """What one run of one contender did."""

    folder: Path
    output: str
    """Its stdout, and then its result file if it names one."""
    errors: str
    requests: int
    """The number of calls that the model server got."""


@dataclass(frozen=True)
class Contender:
    name: str
    """`promptc` is the one that the others are compared with."""
    command: Sequence[str]
    """`{bin}` stands for the folder of the peer's programs, and `{url}` for the model server's base URL."""
    peer: str | None = None
    """A name in `peers.PEERS`."""
    environment: Mapping[str, str] = field(default_factory=dict)
    result_file: str | None = None
    """Removed before each run, and added to the output after it."""
    exit_code: int = 0


@dataclass(frozen=True)
class Goal:
    """Bounds on promptc's median. All that are given must hold."""

    share: float | None = None
    """Of the time of the fastest peer, or else of what `of` names."""
    of: str | None = None
    """A contender in this job, or another job, which stands for promptc's time there."""
    seconds: float | None = None
    megabytes: float | None = None


@dataclass(frozen=True)
class Job:
    name: str
    files: Callable[[str], Mapping[str, str | bytes]]
    """From the model server's base URL, the files that each contender finds in its folder."""
    contenders: Sequence[Contender]
    check: Callable[[Outcome], str | None]
    """What a run failed to do, or None."""
    goals: Sequence[Goal] = ()
    runs: int = 5
    latency: float = 0.0
    failure_rate: float = 0.0
    settle: float = 0.0
    """Seconds to wait after promptc's untimed first run."""
    self_timed: bool = False
    """The contender prints `seconds: N` for the part that counts, and the whole process is not timed."""


def promptc(*arguments: str, warm: bool = False, result_file: str | None = None) -> Contender:
    environment = {"PROMPTC_WARM": str(int(warm))}
    return Contender("promptc", [PROMPTC, *arguments], environment=environment, result_file=result_file)


def script(name: str, file: str, *arguments: str, peer: str | None = None) -> Contender:
    """A file in `scripts/`, run by the peer's Python or else by promptc's."""
    return Contender(name, ["{bin}/python" if peer else PYTHON, "-P", str(SCRIPTS / file), *arguments], peer)


def genaiscript(*arguments: str) -> Contender:
    untraced = ["--no-run-trace", "--no-output-trace"]
    return Contender("genaiscript", ["{bin}/genaiscript", "run", *arguments, *untraced], "genaiscript")


def shows(*texts: str) -> Callable[[Outcome], str | None]:
    """A check that the output has each text, and that no model was called."""

    def check(outcome: Outcome) -> str | None:
        if missing := [text for text in texts if text not in outcome.output]:
            return f"the output lacks {missing}"
        return f"it made {outcome.requests} model calls" if outcome.requests else None

    return check


def answers(count: int) -> Callable[[Outcome], str | None]:
    """A check that the prompts `mark0` to `mark{count - 1}` were each sent once, and that each answer came out."""

    def check(outcome: Outcome) -> str | None:
        if missing := set(range(count)) - set(map(int, re.findall(r"seen(\d+)", outcome.output))):
            return f"the output lacks {len(missing)} of {count} answers"
        return f"it made {outcome.requests} model calls, not {count}" if outcome.requests != count else None

    return check
