"""Runs one test once."""

import asyncio
import tempfile
import time
from collections.abc import Awaitable, Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from promptc.compiler.program import Program
from promptc.compiler.scope import Project
from promptc.errors import InputError, PromptcError
from promptc.evals.cases import Case, Trial, Verdict, listed
from promptc.evals.checks import Examiner
from promptc.evals.pins import PinnedGit
from promptc.evals.recording_file import Take
from promptc.evals.scratch import fill_scratch, wants_scratch
from promptc.executor.execute import execute
from promptc.executor.options import RunOptions
from promptc.executor.recordings import LOCAL_TOOLS, Recording, Replay
from promptc.executor.store import plain
from promptc.plan import SeenFile
from promptc.request import Reply, Request, Usage
from promptc.settings import Settings
from promptc.workspace import File, Workspace

_GIT_TOOLS = "python promptc.tools.git:"


@dataclass(frozen=True)
class Bench:
    """What the trials of one spec with one model share."""

    program: Program
    judge: str | None
    options: RunOptions
    secrets: Settings
    """The machine's own settings, which know what to keep out of reports."""
    calls: asyncio.Semaphore
    records: bool = False


@dataclass(frozen=True)
class _Limited:
    """Holds all trials together to one limit of calls at once."""

    calls: asyncio.Semaphore
    tape: Recording | None

    async def model(self, request: Request, call: Callable[[], Awaitable[Reply]]) -> Reply:
        async with self.calls:
            return await (self.tape.model(request, call) if self.tape else call())

    async def outside(
        self,
        name: str,
        arguments: Mapping[str, Any],
        call: Callable[[], Awaitable[Any]],
        shown: list[SeenFile] | None = None,
    ) -> Any:
        return await (self.tape.outside(name, arguments, call, shown) if self.tape else call())


async def run_trial(blank: Trial, case: Case, bench: Bench, take: Take | None) -> tuple[Trial, Take | None]:
    """Replays `take`, if there is one. Gives a new take when it records and nothing broke."""
    project, tape = bench.program.project, None
    with ExitStack() as stack:
        try:
            if wants_scratch(case):
                root = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
                workspace = await asyncio.to_thread(fill_scratch, root, case, project)
                project = replace(project, folder=workspace.root, workspace=workspace)
            tape = _tape(case, bench, take, project.workspace)
            trial = await _examine(blank, case, bench, take, project, tape)
        except PromptcError as error:
            trial = replace(blank, verdicts=(Verdict("", "error", str(error)),))
    if isinstance(tape, Replay) and tape.mismatch:
        advice = "\nIf the change is meant, record again with --record."
        trial = replace(trial, verdicts=(Verdict("", "failed", f"{tape.mismatch}{advice}"),))
    scrub = bench.secrets.scrub
    verdicts = tuple(Verdict(scrub(one.check), one.status, scrub(one.reason)) for one in trial.verdicts)
    trial = replace(trial, verdicts=verdicts, answer=scrub(trial.answer))
    if isinstance(tape, Recording) and trial.status != "error":
        return trial, Take(plain(tape.entries), tape.finished, trial.usage, trial.seconds)
    return trial, None


def _tape(case: Case, bench: Bench, take: Take | None, workspace: Workspace) -> Recording | Replay | None:
    # A test's own history is the same everywhere, and a change to it should show.
    local = (*LOCAL_TOOLS, _GIT_TOOLS) if wants_scratch(case) else LOCAL_TOOLS
    if take:
        seen = partial(_glimpse, workspace)
        return Replay(take.entries, take.finished, bench.secrets, seen, local)
    return Recording(bench.secrets, local) if bench.records else None


def _glimpse(workspace: Workspace, path: str) -> SeenFile:
    return SeenFile(path, workspace.read(path).sha256, whole=False)


async def _examine(
    blank: Trial, case: Case, bench: Bench, take: Take | None, project: Project, tape: Recording | Replay | None
) -> Trial:
    if tape and not wants_scratch(case):
        project = replace(project, git=partial(PinnedGit, tape, project.workspace))
    options = replace(bench.options, recorder=tape if isinstance(tape, Replay) else _Limited(bench.calls, tape))
    program = Program(bench.program.spec, project)
    given = case.given.get("vars", {})
    own = {name: value for name, value in given.items() if name not in case.for_checks or name in program.parameters}
    plan = program.compile(own, _files(case, project), model=blank.model, extra_vars=given)
    started = time.perf_counter()
    result = await execute(plan, options)
    usage, seconds = (take.usage, take.seconds) if take else (result.usage, round(time.perf_counter() - started, 3))
    examiner = Examiner(case, plan, result, usage.cost, seconds, bench.program.project, options, bench.judge, Usage())
    verdicts = tuple([await examiner.verdict(check) for check in case.checks])
    answer, judging = examiner.answer, examiner.judging
    return replace(blank, verdicts=verdicts, answer=answer, usage=usage, seconds=seconds, judging=judging)


def _files(case: Case, project: Project) -> list[File]:
    """They are looked for beside the test, then from the root, so that the current folder does not matter."""
    patterns, workspace = listed(case.given.get("files")), project.workspace
    if "-" in patterns:
        raise InputError("a test cannot read standard input", case.position, "give the text under 'workspace'")
    near = case.folder.is_relative_to(workspace.root)
    try:
        files = workspace.inputs(patterns, case.folder if near else workspace.root)
    except InputError:
        files = workspace.inputs(patterns, workspace.root)
    # A user may name any file, but a spec only those of the workspace.
    for file in files:
        workspace.resolve(file.path)
    return files
