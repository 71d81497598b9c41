"""Rows on a Ray cluster.

Ray's traffic and its object store are not private, so no key is sent: each node uses those of its own environment.
A row that is one request travels compiled. Any other needs the workspace at the same path on every node.
"""

import asyncio
import logging
import socket
import tempfile
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from functools import cached_property
from importlib.metadata import version
from os import environ
from typing import Any

from promptc.batch.job import Job, Sources
from promptc.batch.runner import Done, Order, Runner, WorkerLostError, failed, run_row
from promptc.compiler.program import Program
from promptc.compiler.scope import Project
from promptc.errors import Fault, InputError, RunError
from promptc.models.route import find_route
from promptc.plan import Plan
from promptc.plan_file import needs_spec
from promptc.request import Request
from promptc.settings import Settings

_CALLS_AN_ACTOR = 16
_START_SECONDS = 120
_CONNECT_SECONDS = 10


class Node:
    """Runs in a Ray actor."""

    def __init__(self, job: Job, models: Mapping[str, str], digests: Mapping[str, str]) -> None:
        self._job, self._digests = job, digests
        # An alias means what it means where the command was given.
        aliases = {f"PROMPTC_MODEL_{name.upper().replace('-', '_')}": model for name, model in models.items()}
        self._environ = {**environ, **aliases}
        self._empty = tempfile.TemporaryDirectory()
        self._project = Project.open(job.folder if job.folder.is_dir() else self._empty.name, self._environ)

    async def check(self, release: str, request: Request | None, host: str | None, with_spec: bool) -> str | None:
        """Why this node cannot run the job, if it cannot."""
        try:
            if version("promptc") != release:
                raise InputError(f"it has promptc {version('promptc')}, not {release}")
            if with_spec:
                _ = self._runner
            if request and (own := find_route(request, self._project.settings).host) != (host or own):
                raise InputError(f"it would send {request.model} to {own}, and this machine to {host}")
        except InputError as error:
            return f"the Ray node {socket.gethostname()} cannot run this batch: {error}"
        return None

    async def run(self, order: Order, plan: Plan | None) -> tuple[Done, int]:
        """Also gives the number of calls that were refused as too many."""
        refusals: list[None] = []
        done = await run_row(
            order,
            lambda row: plan or self._runner.compile(row),
            self._job,
            self._project,
            lambda: refusals.append(None),
        )
        return done, len(refusals)

    @cached_property
    def _runner(self) -> Runner:
        job = self._job
        hint = "a spec with steps, tools or edits needs the same workspace at the same path on every node"
        if not job.folder.is_dir():
            raise InputError(f"it has no folder {job.folder}", hint=hint)
        program = Program.load(job.spec, self._project)
        if Sources(program, job).digests != self._digests:
            raise InputError("its copy of the spec is another", hint=hint)
        return Runner(job, program)


class _Actor:
    def __init__(self, ray: Any, handle: Any, runner: Runner) -> None:
        self._ray, self._handle, self._runner = ray, handle, runner

    async def run(self, order: Order, on_throttle: Callable[[], None]) -> Done:
        try:
            plan = _portable(self._runner.compile(order.row))
        except InputError as error:
            return failed(order.row, str(error))
        try:
            answer: tuple[Done, int] = await self._handle.run.remote(order, plan)
        except self._ray.exceptions.RayTaskError as error:
            return failed(order.row, f"the Ray worker failed: {error.cause!r}")
        except self._ray.exceptions.RayError:
            raise WorkerLostError from None
        for _ in range(answer[1]):
            on_throttle()
        return answer[0]


def _portable(plan: Plan) -> Plan | None:
    """The plan, if it can run without the workspace."""
    return None if needs_spec(plan) or plan.answer.reads_edits else replace(plan, scope=None)


def _host(request: Request | None, settings: Settings) -> str | None:
    """None where this machine has no key, which it needs only if it makes the calls itself."""
    with suppress(InputError):
        return find_route(request, settings).host if request else None
    return None


def _connect(address: str) -> Any:
    try:
        import ray
    except ImportError:
        raise InputError("--ray needs the extra 'ray'", hint="install promptc again with [ray]") from None
    host, _, port = address.removeprefix("ray://").rpartition(":")
    if address != "auto" and not (host and port.isdecimal() and int(port) < 2**16):
        raise InputError(f"--ray takes HOST:PORT, ray://HOST:PORT or auto, not '{address}'")
    try:
        if host:
            # Ray itself would go on trying for minutes.
            socket.create_connection((host.strip("[]"), int(port)), _CONNECT_SECONDS).close()
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (OSError, RuntimeError, ValueError, ImportError, ray.exceptions.RayError) as error:
        raise RunError(f"cannot reach a Ray cluster at {address}: {error}") from None
    return ray


@asynccontextmanager
async def actors(address: str, runner: Runner, sample: Plan, concurrency: int) -> AsyncIterator[list[_Actor]]:
    """Workers spread over the nodes, each of which has shown that it can run a plan like `sample`."""
    ray = _connect(address)
    try:
        nodes = sum(1 for node in ray.nodes() if node["Alive"] and node["Resources"].get("CPU"))
        cores = int(ray.available_resources().get("CPU", 0))
        wanted = max(1, min(cores, concurrency, max(nodes, concurrency // _CALLS_AN_ACTOR)))
        sources = Sources(runner.program, runner.job)
        kind = ray.remote(num_cpus=1, max_concurrency=concurrency + 1, scheduling_strategy="SPREAD")(Node)
        handles = [kind.remote(runner.job, sources.models, sources.digests) for _ in range(wanted)]
        request = next((task.request for task in sample.walk() if task.request), None)
        if request:
            own_key = request.connection and request.connection.api_key
            request = None if own_key else replace(request, messages=[])
        facts = version("promptc"), request, _host(request, runner.program.project.settings), not _portable(sample)
        try:
            async with asyncio.timeout(_START_SECONDS):
                faults = await asyncio.gather(*(handle.check.remote(*facts) for handle in handles))
        except TimeoutError:
            raise RunError(f"the Ray cluster started no worker in {_START_SECONDS} s: it has no free CPU") from None
        except ray.exceptions.RayError as error:
            hint = "install the same promptc on every node"
            raise RunError(f"a Ray worker could not start: {str(error).strip().splitlines()[-1]}", hint=hint) from None
        if any(faults):
            raise InputError(Fault(fault) for fault in faults if fault)
        yield [_Actor(ray, handle, runner) for handle in handles]
    finally:
        ray.shutdown()
