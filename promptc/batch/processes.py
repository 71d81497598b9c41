"""More processes on this machine, since one core cannot keep many quick calls under way."""

import asyncio
import multiprocessing
import os
import pickle
import signal
import socket
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from typing import Any

from promptc.batch.job import Job
from promptc.batch.rows import Row
from promptc.batch.runner import Done, Order, Runner, WorkerLostError
from promptc.batch.survey import Survey, survey_rows
from promptc.compiler.program import Program
from promptc.compiler.scope import Project

ROWS_TO_FORK = 200
ROWS_TO_SPAWN = 5000
_MOST_PROCESSES = 8
_CALLS_A_PROCESS = 16


class Child:
    """The parent's end of a worker process."""

    def __init__(self, connection: socket.socket) -> None:
        self._connection = connection
        self._asked: dict[int, tuple[asyncio.Future[Any], Callable[[], None]]] = {}
        self._ids = count()

    async def connect(self) -> None:
        reader, self._writer = await asyncio.open_connection(sock=self._connection)
        self._listening = asyncio.create_task(self._listen(reader))

    async def run(self, order: Order, on_throttle: Callable[[], None]) -> Done:
        done: Done = await self._ask(order, on_throttle)
        return done

    async def survey(self, rows: list[Row]) -> Survey:
        survey: Survey = await self._ask(rows, lambda: None)
        return survey

    async def _ask(self, work: Any, on_throttle: Callable[[], None]) -> Any:
        if self._listening.done():
            raise WorkerLostError
        answer = asyncio.get_running_loop().create_future()
        self._asked[key := next(self._ids)] = answer, on_throttle
        _send(self._writer, key, work)
        return await answer

    async def _listen(self, reader: asyncio.StreamReader) -> None:
        try:
            while message := await _receive(reader):
                key, value = message
                if value is None:
                    self._asked[key][1]()
                elif not (answer := self._asked.pop(key)[0]).done():
                    answer.set_result(value)
        finally:
            self._writer.close()
            for answer, _ in self._asked.values():
                if not answer.done():
                    answer.set_exception(WorkerLostError())


@contextmanager
def children(runner: Runner, rows: int, concurrency: int) -> Iterator[list[Child]]:
    """As many workers as pay for their start, beside this process. Call it before any request is made here."""
    # A fork copies the locks of other threads in whatever state they are, and macOS's libraries do not survive one.
    forks = sys.platform == "linux" and threading.active_count() == 1
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    wanted = min(cores, _MOST_PROCESSES, max(2, concurrency // _CALLS_A_PROCESS)) - 1
    context: Any = multiprocessing.get_context("fork" if forks else "spawn")
    ours: list[socket.socket] = []
    processes = []
    try:
        for _ in range(min(wanted, rows // (ROWS_TO_FORK if forks else ROWS_TO_SPAWN))):
            near, far = socket.socketpair()
            ours.append(near)
            arguments = (far, runner, ours) if forks else (far, runner.job, [])
            with far:
                (process := context.Process(target=_work, args=arguments, daemon=True)).start()
            processes.append(process)
        yield [Child(connection) for connection in ours]
    finally:
        for connection in ours:
            connection.close()
        for process in processes:
            process.join(2)
            process.kill()


def _work(connection: socket.socket, runner: Runner | Job, inherited: list[socket.socket]) -> None:
    """Ends when the parent's end closes, which the system sees to however the parent dies."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for name in {"SIGTERM", "SIGHUP"} & vars(signal).keys():
        signal.signal(getattr(signal, name), signal.SIG_DFL)
    for other in inherited:
        other.close()
    sys.stdout = sys.stderr
    if isinstance(runner, Job):
        runner = Runner(runner, Program.load(runner.spec, Project.open(runner.folder)))
    asyncio.run(_serve(connection, runner))


async def _serve(connection: socket.socket, runner: Runner) -> None:
    reader, writer = await asyncio.open_connection(sock=connection)
    tasks = set()

    async def run(key: int, order: Order) -> None:
        try:
            _send(writer, key, await runner.run(order, lambda: _send(writer, key, None)))
        except Exception:
            # The parent then runs the row itself, and reports the fault.
            writer.close()

    while message := await _receive(reader):
        key, work = message
        if isinstance(work, Order):
            tasks.add(task := asyncio.create_task(run(key, work)))
            task.add_done_callback(tasks.discard)
        else:
            _send(writer, key, survey_rows(runner, work))


def _send(writer: asyncio.StreamWriter, key: int, value: Any) -> None:
    if not writer.is_closing():
        data = pickle.dumps((key, value))
        writer.write(len(data).to_bytes(8) + data)


async def _receive(reader: asyncio.StreamReader) -> Any:
    with suppress(asyncio.IncompleteReadError, ConnectionError):
        return pickle.loads(await reader.readexactly(int.from_bytes(await reader.readexactly(8))))
    return None
