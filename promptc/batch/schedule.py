"""Hands rows to workers, and writes what comes back. Only this process writes."""

import asyncio
from collections import deque
from collections.abc import Callable, Sequence

from promptc.batch.pace import Budget, Streak, Window
from promptc.batch.results import FAILED, GOOD, Results
from promptc.batch.rows import Rows
from promptc.batch.runner import Done, Order, Worker, WorkerLostError, failed
from promptc.errors import Fault, RunError

_MOST_TRIES = 4


class Schedule:
    def __init__(
        self, rows: Rows, results: Results, window: Window, max_cost: float | None, on_done: Callable[[Done], None]
    ) -> None:
        self._rows, self._results, self._window, self._on_done = rows, results, window, on_done
        self._budget = None if max_cost is None else Budget(max_cost)
        self._streak = Streak(results.count(GOOD) > 0)
        self._waiting = results.pending()
        self._again: deque[tuple[int, int]] = deque()
        self._tasks: set[asyncio.Task[None]] = set()
        self._stop: RunError | None = None
        # Where there are fewer rows than calls allowed at once, a row's own steps can use the rest.
        self._calls_each = max(1, window.most // max(1, len(rows) - results.count(GOOD)))

    async def run(self, workers: Sequence[Worker]) -> RunError | None:
        """Gives the reason for stopping early, if there was one. The rows under way finish first."""
        self._loads = dict.fromkeys(range(len(workers)), 0)
        self._workers = workers
        self._ended: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        try:
            self._fill()
            await self._ended
        finally:
            for task in self._tasks:
                task.cancel()
            await asyncio.gather(*self._tasks, return_exceptions=True)
        return self._stop

    def _fill(self) -> None:
        budget, tasks = self._budget, self._tasks
        while not self._stop and len(tasks) < self._window.size and (not budget or budget.has_room(len(tasks))):
            number, tries = self._again.popleft() if self._again else (next(self._waiting, 0), 1)
            if not number:
                break
            if not self._loads:
                self._stop = RunError("stopped, as every worker was lost")
                break
            index = min(self._loads, key=self._loads.__getitem__)
            self._loads[index] += 1
            order = Order(self._rows[number], self._calls_each, budget.share(len(tasks)) if budget else None)
            tasks.add(task := asyncio.create_task(self._run_one(index, order, tries)))
            task.add_done_callback(self._after)
        if not tasks:
            self._ended.set_result(None)

    def _after(self, task: "asyncio.Task[None]") -> None:
        self._tasks.discard(task)
        error = None if task.cancelled() else task.exception()
        if self._ended.done():
            return
        try:
            if error:
                raise error
            self._fill()
        except Exception as fault:  # Raised in a callback, it would be logged and the batch would hang.
            self._ended.set_exception(fault)

    async def _run_one(self, index: int, order: Order, tries: int) -> None:
        try:
            done = await self._workers[index].run(order, self._window.narrow)
            again = done.obstacle == "busy"
        except WorkerLostError:
            self._loads.pop(index, None)
            done, again = failed(order.row, "the worker that ran this row was lost"), True
        if index in self._loads:
            self._loads[index] -= 1
        if self._budget:
            self._budget.add(done.cost)
        if self._budget and done.over_cost:
            self._stop = self._stop or RunError(
                f"stopped, as the next call would pass --max-cost ${self._budget.limit:g}"
            )
            if not done.cost:
                return
        elif again and tries < _MOST_TRIES and not done.cost and not self._stop:
            self._again.append((done.number, tries + 1))
            return
        self._record(done)

    def _record(self, done: Done) -> None:
        failed_before = self._results.status[done.number] == FAILED
        self._results.add(done)
        self._on_done(done)
        if done.error is None:
            self._window.widen()
        if self._streak.is_hopeless(done, failed_before) and not self._stop:
            self._stop = RunError([Fault("stopped early, as row after row fails with:"), Fault(done.error or "")])
