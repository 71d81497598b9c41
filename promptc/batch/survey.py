"""Compiles every row before anything is spent, and estimates the cost."""

from dataclasses import dataclass, field, replace

from promptc.batch.rows import Row
from promptc.batch.runner import Runner
from promptc.compiler.prompt import message_texts
from promptc.compiler.tokens import count_request
from promptc.errors import Fault, InputError
from promptc.models.catalog import model_info
from promptc.plan import Plan

MOST_FAULTS = 20
_MOST_NOTES = 5
_COUNT_EVERY = 32
"""Tokens are counted for one request in this many. The others are scaled by their length."""


@dataclass
class Survey:
    calls: int = 0
    tokens: float = 0
    input_cost: float = 0.0
    answer_price: float = 0.0
    """What one more token in every answer would cost."""
    answer_ceiling: float | None = 0.0
    """What the answers cost at their `maxTokens`. None when a request has none."""
    unpriced: set[str] = field(default_factory=set)
    open_ended: bool = False
    """Tools or the results of steps may lead to more calls."""
    one_call_each: bool = True
    faults: list[tuple[int, Fault]] = field(default_factory=list)
    notes: dict[str, int] = field(default_factory=dict)
    """The first few notes, each with the first line that gave it."""
    noted_rows: int = 0

    def add(self, other: "Survey") -> None:
        for name in ("calls", "tokens", "input_cost", "answer_price", "noted_rows", "faults"):
            setattr(self, name, getattr(self, name) + getattr(other, name))
        self._add_ceiling(other.answer_ceiling)
        self.unpriced |= other.unpriced
        self.open_ended |= other.open_ended
        self.one_call_each &= other.one_call_each
        self.notes = dict(list((self.notes | other.notes | self.notes).items())[:_MOST_NOTES])

    def refusal(self, name: str) -> InputError:
        first = sorted(self.faults, key=lambda found: found[0])[:MOST_FAULTS]
        faults = [Fault(f"{name}:{line}: {fault}") for line, fault in first]
        rest = "; there may be more such rows" if len(self.faults) >= MOST_FAULTS else ""
        return InputError([*faults, Fault(f"no row was run{rest}")])

    def _add_ceiling(self, cost: float | None) -> None:
        self.answer_ceiling = None if cost is None or self.answer_ceiling is None else self.answer_ceiling + cost


@dataclass
class _Tally:
    """The requests that one task makes."""

    model: str
    max_tokens: int | None
    calls: int = 0
    length: int = 0
    counted_length: int = 0
    counted_tokens: int = 0

    def add(self, plan: Plan) -> None:
        request = plan.request
        assert request
        length = 1 + sum(map(len, message_texts(request.messages)))
        # One that is far longer than those before it would otherwise be judged by them.
        if self.calls % _COUNT_EVERY == 0 or length > 4 * self.counted_length:
            self.counted_length += length
            self.counted_tokens += count_request(request.messages, request.native_tools, request.schema, plan.encoding)
        self.calls += 1
        self.length += length


def survey_rows(runner: Runner, rows: list[Row]) -> Survey:
    survey = Survey()
    tallies: dict[tuple[str, int | None], _Tally] = {}
    for row in rows:
        try:
            plan = runner.compile(row)
        except InputError as error:
            # What a fault says about --var is no help with a row.
            survey.faults += [(row.line, replace(f, hint="") if "--var" in f.hint else f) for f in error.faults]
            if len(survey.faults) >= MOST_FAULTS:
                break
            continue
        survey.one_call_each &= plan.action == "skip" or _is_one_call(plan)
        noted = False
        for task in plan.walk():
            if task.action == "fail" and not task.pending:
                survey.faults.append((row.line, Fault(f"{task.id}: {task.text}")))
            for note in () if task.pending else task.notes:
                noted = True
                if len(survey.notes) < _MOST_NOTES:
                    survey.notes.setdefault(note, row.line)
            survey.open_ended |= bool(task.pending or task.servers or (task.request and task.request.tools))
            if task.request:
                key = task.request.model, task.request.options.get("maxTokens")
                (tallies.get(key) or tallies.setdefault(key, _Tally(*key))).add(task)
        survey.noted_rows += noted
    for tally in tallies.values():
        survey.add(_priced(tally, runner))
    return survey


def _is_one_call(plan: Plan) -> bool:
    more = plan.steps or plan.servers or plan.screened or plan.answer.checked_for_harm
    return plan.request is not None and not plan.request.tools and not more


def _priced(tally: _Tally, runner: Runner) -> Survey:
    tokens = tally.length * tally.counted_tokens / tally.counted_length
    info = model_info(tally.model, runner.program.project.settings)
    if info.input_price is None:
        return Survey(tally.calls, tokens, answer_ceiling=None, unpriced={tally.model})
    price = tally.calls * (info.output_price or 0.0)
    ceiling = price * tally.max_tokens if tally.max_tokens else None
    return Survey(tally.calls, tokens, tokens * info.input_price, price, ceiling)
