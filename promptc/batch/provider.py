"""Hands rows to a provider's batch API, and collects the answers on a later run."""

import json
import tempfile
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import compress
from typing import Any

from promptc.batch.batch import Batch, Watcher
from promptc.batch.results import GOOD, MISSING
from promptc.batch.runner import Done, Order, failed
from promptc.batch.state import Submission
from promptc.errors import InputError, RefusedError, RunError
from promptc.models import provider_batch
from promptc.models.provider_batch import PRICE_SHARE, BatchApi, GoneError, Standing
from promptc.request import Reply, Request

_NOT_ONE_CALL = "--provider-batch needs a spec that is one call: no steps, tools, each or safety checks"


async def run_at_provider(batch: Batch, max_cost: float | None, watcher: Watcher) -> None:
    """Collects what has ended, and submits what is missing."""
    results, sample = batch.results, batch.sample()
    if sample.request is None:
        if (await batch.check(results.pending(), batch.left, (), None, watcher)).calls or sample.action != "skip":
            raise InputError(_NOT_ONE_CALL)
        raise InputError("no row that is left asks a model", hint="leave out --provider-batch")
    handover = _Handover(BatchApi(sample.request, batch.runner.program.project.settings), batch, watcher)
    handover.api.line("", sample.request)
    # A run that comes to collect does not pay for failed rows again; the next one does.
    collecting = bool(batch.state.submissions)
    with results.writing() if collecting else nullcontext():
        await handover.collect()
    wanted = bytearray(status == MISSING if collecting else status != GOOD for status in results.status)
    for submission in batch.state.submissions:
        for number in submission.numbers():
            wanted[number] = False
    if not any(wanted):
        return
    survey = await batch.check(compress(range(len(wanted)), wanted), sum(wanted), (), max_cost, watcher, PRICE_SHARE)
    if not survey.one_call_each:
        raise InputError(_NOT_ONE_CALL)
    if max_cost is not None:
        if survey.answer_ceiling is None:
            raise InputError("--max-cost cannot be held at a provider unless the spec sets maxTokens")
        if (most := (survey.input_cost + survey.answer_ceiling) * PRICE_SHARE) > max_cost:
            raise RunError(f"nothing was submitted: it may cost ${most:.4f}, which passes --max-cost ${max_cost:g}")
    with results.writing():
        await handover.submit(compress(range(len(wanted)), wanted))


@dataclass
class _Collected:
    """Gives a row the provider's answer in place of a call, so that it is checked and read like any other."""

    api: BatchApi
    result: Mapping[str, Any] | None

    async def model(self, request: Request, call: Callable[[], Awaitable[Reply]]) -> Reply:
        result, self.result = self.result, None
        if result is None:
            raise RefusedError("the answer misses the schema, and a provider's batch cannot ask for a repair")
        return self.api.reply(result, request)

    async def outside(
        self, name: str, arguments: Mapping[str, Any], call: Callable[[], Awaitable[Any]], shown: object = None
    ) -> Any:
        return await call()


@dataclass
class _Handover:
    api: BatchApi
    batch: Batch
    watcher: Watcher

    async def collect(self) -> None:
        for submission in list(self.batch.state.submissions):
            if submission.host != self.api.route.host:
                raise InputError(f"the rows were submitted to {submission.host}, not to {self.api.route.host}")
            if submission.batch is None:
                # An earlier run ended between asking for the batch and hearing of it.
                submission.batch = await self.api.find(submission.file)
            if submission.batch is not None:
                standing = await self.api.standing(submission.batch)
                if not standing.ended:
                    self.watcher.note(f"{submission.batch} is {standing.status.replace('_', ' ')}")
                    continue
                await self._take(submission, standing)
            self.batch.state.submissions.remove(submission)
            self.batch.state.save()

    async def submit(self, numbers: Iterable[int]) -> None:
        lines = self._lines(numbers)
        number, line = next(lines, (0, b""))
        while number:
            spans: list[list[int]] = []
            count = 0
            with tempfile.TemporaryFile() as file:
                while (
                    number
                    and count < provider_batch.MOST_REQUESTS
                    and file.tell() + len(line) <= provider_batch.MOST_BYTES
                ):
                    if not line:
                        self._record(await self.batch.runner.run(Order(self.batch.rows[number]), lambda: None))
                    else:
                        file.write(line)
                        count += 1
                        if spans and spans[-1][1] == number - 1:
                            spans[-1][1] = number
                        else:
                            spans.append([number, number])
                    number, line = next(lines, (0, b""))
                if not count:
                    continue
                file.seek(0)
                submission = Submission(await self.api.upload(file), self.api.route.host, spans)
            # Saved first, so that no kill can leave a batch that is paid for and forgotten.
            self.batch.state.submissions.append(submission)
            self.batch.state.save()
            submission.batch = await self.api.start(submission.file)
            self.batch.state.save()
            self.watcher.note(f"submitted {count:,} {'row' if count == 1 else 'rows'} as {submission.batch}")

    def _lines(self, numbers: Iterable[int]) -> Iterator[tuple[int, bytes]]:
        """A row that its condition skips has an empty line."""
        for number in numbers:
            row = self.batch.rows[number]
            request = self.batch.runner.compile(row).request
            line = self.api.line(f"row-{number}", request) if request else b""
            if len(line) > provider_batch.MOST_BYTES:
                self._record(failed(row, "the request is larger than a provider's batch may be"))
            else:
                yield number, line

    async def _take(self, submission: Submission, standing: Standing) -> None:
        waiting = {
            f"row-{number}": number for number in submission.numbers() if self.batch.results.status[number] != GOOD
        }
        cause = f"the provider's batch ended as {standing.status} with no answer for this row"
        cause += f": {standing.cause}" if standing.cause else ""
        for name in standing.files:
            with tempfile.TemporaryFile() as file:
                try:
                    await self.api.download(name, file)
                except GoneError:
                    cause = "the provider no longer has the results of this batch"
                    continue
                file.seek(0)
                for line in filter(bytes.strip, file):
                    try:
                        result = json.loads(line)
                        number = waiting.pop(result["custom_id"], None)
                    except (ValueError, LookupError, TypeError):
                        raise RunError(f"the provider's file {name} cannot be read") from None
                    if number:
                        answer = _Collected(self.api, result)
                        self._record(await self.batch.runner.run(Order(self.batch.rows[number]), lambda: None, answer))
        for number in waiting.values():
            self._record(failed(self.batch.rows[number], cause))

    def _record(self, done: Done) -> None:
        self.batch.results.add(done)
        self.watcher.done(done)
