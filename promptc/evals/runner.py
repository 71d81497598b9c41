"""Runs the tests of specs, several at once, and records or replays them."""

import asyncio
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from promptc.compiler.program import Program
from promptc.compiler.scope import Project
from promptc.errors import InputError, Position
from promptc.evals.cases import Case, Trial, Verdict
from promptc.evals.pins import pinned_project, take_pins
from promptc.evals.recording_file import Session, Take, read_sessions, recording_path, write_sessions
from promptc.evals.suite import read_suite
from promptc.evals.trial import Bench, run_trial
from promptc.executor.conversation import all_of
from promptc.executor.options import RunOptions
from promptc.executor.run import DEFAULT_CONCURRENCY
from promptc.shipped import SPECS
from promptc.spec.reader import spec_id

Mode = Literal["live", "record", "replay"]

_HAS_TESTS = re.compile(r"""(?:^|[{,])\s*["']?tests["']?\s*:""", re.MULTILINE)


@dataclass(frozen=True)
class Trials:
    """How tests are run."""

    mode: Mode = "live"
    models: tuple[str | None, ...] = (None,)
    repeat: int = 1
    judge: str | None = None
    scripted: bool = False
    """Labels a new recording: its answers come from a script, and say nothing about a model."""
    run: RunOptions = field(default_factory=RunOptions)


@dataclass(frozen=True)
class Subject:
    """A spec with its tests and their recordings."""

    program: Program
    cases: tuple[Case, ...]
    sessions: list[Session]


def may_have_tests(path: Path, project: Project) -> bool:
    try:
        return bool(_HAS_TESTS.search(project.library.source(path).text))
    except InputError:
        return True


def load_subject(path: Path, project: Project, mode: Mode) -> Subject:
    kept = recording_path(path)
    if mode == "record" and path.is_relative_to(SPECS) and not path.is_relative_to(project.workspace.root):
        name = spec_id(path.name)
        raise InputError(f"{name} is built in, so it cannot be recorded", hint=f"copy it: promptc new --from {name}")
    sessions = [] if mode == "live" else read_sessions(kept, project.library.name(kept))
    # The spec may name an alias that only the machine which recorded it knows.
    home = pinned_project(project, sessions[0].pins) if mode == "replay" and sessions else project
    program = Program.load(path, home)
    cases = read_suite(program.spec, project).cases
    return Subject(program, cases, _renamed(sessions, cases) if mode == "replay" else sessions)


def _renamed(sessions: list[Session], cases: Sequence[Case]) -> list[Session]:
    """Tests without a recording take, in order, the recordings without a test.

    A name changes with a test's description, variables or checks. A wrong pair shows as a request that differs.
    """
    names = dict.fromkeys(case.name for case in cases if not case.faults)
    new_names: dict[str | None, dict[str, str]] = {}
    for model in {session.model for session in sessions}:
        known = dict.fromkeys(name for session in sessions if session.model == model for name in session.takes)
        spare, wanting = (name for name in known if name not in names), (name for name in names if name not in known)
        new_names[model] = dict(zip(spare, wanting, strict=False))
    return [
        replace(one, takes={new_names[one.model].get(name, name): takes for name, takes in one.takes.items()})
        for one in sessions
    ]


def unreadable(path: Path, project: Project, error: InputError) -> Trial:
    return Trial(spec_id(path.name), "(the spec)", Position(project.library.name(path)), faults=error.faults)


async def run_subjects(
    subjects: Sequence[Subject], project: Project, how: Trials, on_trial: Callable[[int, int], None] | None = None
) -> list[Trial]:
    """The trials by spec, test, model and repeat. `on_trial` hears how many are done, and of how many."""
    concurrency: int = how.run.concurrency or project.settings.option("concurrency", DEFAULT_CONCURRENCY)
    calls = asyncio.Semaphore(concurrency)
    jobs = [(subject, *job) for subject in subjects for job in _jobs(subject, project, how, calls)]
    trials = [blank for _, blank, *_ in jobs]
    takes: dict[int, Take] = {}
    due = [index for index, (*_, bench, _) in enumerate(jobs) if bench]
    waiting, done = iter(due), 0
    if due and how.mode != "replay":
        from promptc.models.runtime import load_litellm

        # Else its import would count as the latency of the first tests.
        load_litellm()

    async def work() -> None:
        nonlocal done
        for index in waiting:
            _, blank, case, bench, recorded = jobs[index]
            assert bench
            trials[index], take = await run_trial(blank, case, bench, recorded)
            if take:
                takes[index] = take
            done += 1
            if on_trial:
                on_trial(done, len(due))

    try:
        await all_of(work() for _ in range(concurrency))
    finally:
        # Also after Ctrl-C, as these answers are paid for.
        made: dict[int, list[tuple[Trial, Take]]] = {}
        for index in sorted(takes):
            made.setdefault(id(jobs[index][0]), []).append((trials[index], takes[index]))
        for subject in subjects:
            if id(subject) in made:
                _save(subject, made[id(subject)], how, concurrency)
    return trials


def _jobs(
    subject: Subject, project: Project, how: Trials, calls: asyncio.Semaphore
) -> Iterator[tuple[Trial, Case, Bench | None, Take | None]]:
    spec = subject.program.spec
    live = Bench(subject.program, how.judge, how.run, project.settings, calls, how.mode == "record")
    recorded: dict[tuple[str | None, str], tuple[Session, Bench]] = {}
    for session in subject.sessions if how.mode == "replay" else ():
        program = Program(spec, pinned_project(project, session.pins))
        options = replace(how.run, concurrency=session.pins["concurrency"])
        bench = replace(live, program=program, judge=how.judge or session.judge, options=options)
        recorded |= {(session.model, name): (session, bench) for name in session.takes}
    for case in subject.cases:
        if case.faults:
            yield Trial(spec.id, case.name, case.position, faults=case.faults), case, None, None
            continue
        for model in how.models:
            found = recorded.get((model, case.name))
            takes = found[0].takes[case.name] if found else ()
            for repeat in range(how.repeat):
                blank = Trial(spec.id, case.name, case.position, model, repeat)
                if how.mode != "replay":
                    yield replace(blank, source="scripted" if how.scripted else "live"), case, live, None
                elif found and repeat < len(takes):
                    source: Literal["scripted", "replayed"] = "scripted" if found[0].scripted else "replayed"
                    yield replace(blank, source=source), case, found[1], takes[repeat]
                else:
                    verdict = Verdict("", "failed", _unrecorded(spec.id, model, len(takes), how.repeat))
                    yield replace(blank, verdicts=(verdict,), source="replayed"), case, None, None


def _unrecorded(spec: str, model: str | None, recorded: int, repeat: int) -> str:
    cause = f"only {recorded} of {repeat} repeats are recorded" if recorded else "this test has no recording"
    flags = f" --model {model}" * bool(model) + f" --repeat {repeat}" * (repeat > 1)
    return f"{cause}; make one with: promptc test {spec} --record{flags}"


def _save(subject: Subject, made: list[tuple[Trial, Take]], how: Trials, concurrency: int) -> None:
    spec, settings = subject.program.spec, subject.program.project.settings
    sessions = []
    for model in how.models:
        takes: dict[str, list[Take]] = {}
        for trial, take in made:
            if trial.model == model:
                takes.setdefault(trial.test, []).append(take)
        requests = (entry["request"] for repeats in takes.values() for take in repeats for entry in take.entries)
        asked = {request["model"] for request in requests if "model" in request}
        pins = take_pins(settings, spec.document.source.text, asked, concurrency)
        sessions.append(Session(model, how.judge, how.scripted, pins, takes))
    write_sessions(recording_path(spec.path), sessions, subject.sessions, [case.name for case in subject.cases])
