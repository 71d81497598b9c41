"""One request, followed through tool calls and repairs to its answer."""

import asyncio
from collections.abc import Awaitable, Iterable
from dataclasses import dataclass, replace
from itertools import chain
from typing import TYPE_CHECKING, Any, TypeVar

from promptc.compiler.results import to_json
from promptc.errors import Fault, RefusedError, RunError
from promptc.executor.options import HaltError
from promptc.executor.run import Place, merge_seen
from promptc.executor.screening import checks_answers, screen_answer, screen_input
from promptc.executor.window import fit_window
from promptc.plan import Plan, SeenFile
from promptc.request import Message, Reply, Request

if TYPE_CHECKING:
    from promptc.executor.toolbox import Toolbox

T = TypeVar("T")

MAX_REPAIRS = 2


@dataclass(frozen=True)
class Answer:
    text: str
    data: Any
    seen: dict[str, SeenFile]
    for_caller: bool = False


async def converse(plan: Plan, request: Request, toolbox: "Toolbox | None", place: Place) -> Answer:
    if plan.screened:
        await screen_input(plan, place)
    rules = plan.answer
    withheld = rules.checked_for_harm and checks_answers(place)
    on_text = place.run.options.on_text if place.streams and rules.schema is None and not withheld else None
    first, repairs = len(request.messages), 0
    shown: dict[int, list[SeenFile]] = {}
    while True:
        reply = await place.ask(request, on_text, withheld)
        text, data, calls = reply.text, reply.data, None
        turn: list[Message] = []
        if reply.tool_calls:
            _count_calls(reply, toolbox is not None, place)
            assert toolbox
            if calls := [call for call in map(toolbox.for_caller, reply.tool_calls) if call]:
                data = calls
            else:
                if on_text and text:
                    on_text("\n\n")
                turn = [_said(reply)]
                results = await all_of(toolbox.answer(call) for call in reply.tool_calls)
                for call, (result, files) in zip(reply.tool_calls, results, strict=True):
                    shown[len(request.messages) + len(turn)] = files
                    turn.append({"role": "tool", "tool_call_id": call.id, "content": result})
        elif rules.schema is not None:
            from promptc.answers.data import read_data

            data, faults = read_data(text, rules.schema)
            if faults and repairs == MAX_REPAIRS:
                cause = Fault(f"the answer still misses the schema after {MAX_REPAIRS} repairs:")
                raise RefusedError([cause, *(Fault(f"  {fault}") for fault in faults)])
            if faults:
                repairs += 1
                turn = [_said(reply), _repair(faults)]
                place.note(f"asking for repair {repairs}, as the answer misses the schema: {faults[0]}")
        if not turn:
            break
        # A forced tool choice would never let the model answer.
        options = {key: value for key, value in request.options.items() if key != "toolChoice"}
        request = replace(request, messages=[*request.messages, *turn], options=options)
        messages, cut = fit_window(request, first, plan.window, plan.encoding)
        if cut:
            request = replace(request, messages=messages)
            shown |= {index: [replace(file, whole=False) for file in shown[index]] for index in cut}
            place.note("older tool results were cut to keep the conversation inside the context window")
    if rules.checked_for_harm:
        await screen_answer(text, place)
    seen: dict[str, SeenFile] = {}
    merge_seen(seen, chain(plan.seen, *shown.values()))
    return Answer(text if data is None else to_json(data, 2), data, seen, bool(calls))


async def all_of(work: Iterable[Awaitable[T]]) -> list[T]:
    """Runs all at once. The first failure stops the rest, and is raised as it is."""
    tasks = [asyncio.ensure_future(one) for one in work]
    try:
        return await asyncio.gather(*tasks)
    except BaseException:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        raise


def _count_calls(reply: Reply, has_tools: bool, place: Place) -> None:
    from promptc.answers.data import parse_json

    run = place.run
    if not has_tools:
        raise RunError(f"the model called the tool '{reply.tool_calls[0].name}', but it was given none")
    if len(run.tool_calls) + len(reply.tool_calls) > (limit := run.options.max_tool_calls):
        raise HaltError(f"the run would pass its limit of {limit} tool calls", hint="raise it with --max-tool-calls")
    for call in reply.tool_calls:
        try:
            arguments = parse_json(call.arguments)
        except ValueError:
            arguments = call.arguments
        run.tool_calls.append({"name": call.name, "arguments": arguments})


def _said(reply: Reply) -> Message:
    if not reply.tool_calls:
        return {"role": "assistant", "content": reply.text or "(no answer)", **reply.carried}
    calls = [
        {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": _sendable(call.arguments)}}
        for call in reply.tool_calls
    ]
    return {"role": "assistant", "content": reply.text or None, "tool_calls": calls, **reply.carried}


def _sendable(arguments: str) -> str:
    """Most providers refuse a history whose arguments are not a JSON object."""
    from promptc.answers.data import parse_json

    try:
        if isinstance(parse_json(arguments), dict):
            return arguments
    except ValueError:
        pass
    return to_json({"unreadable": arguments} if arguments.strip() else {})


def _repair(faults: list[str]) -> Message:
    listed = "\n".join(f"- {fault}" for fault in faults)
    return {"role": "user", "content": f"That answer misses the schema:\n{listed}\nAnswer again, with the JSON alone."}
