"""The `prompt` action: sets up its tools, holds the conversation, and reads the answer for edits."""

from dataclasses import replace
from functools import partial

from promptc.compiler.results import StepResult
from promptc.compiler.scope import Scope
from promptc.compiler.setup import set_up
from promptc.executor.conversation import converse
from promptc.executor.effects import Effect
from promptc.executor.outcome import Outcome, RunTask
from promptc.executor.run import Place, merge_seen
from promptc.plan import Plan
from promptc.request import WITHHELD, Request
from promptc.spec.model import Task


async def run_prompt(plan: Plan, place: Place, task: Task | None, scope: Scope | None, run_task: RunTask) -> Outcome:
    """`task` and `scope` are None for a saved plan that is one request."""
    request, toolbox = plan.request, None
    assert request
    if scope and request.connection and request.connection.api_key == WITHHELD:
        request = replace(request, connection=scope.connection)
    if task and scope and (request.tools or plan.servers):
        from promptc.executor.agents import run_tool
        from promptc.executor.toolbox import Toolbox

        setup = set_up(task, scope)
        toolbox = Toolbox(setup, scope, replace(place, streams=False), partial(run_tool, run_task))
        for server in setup.servers:
            added = await toolbox.connect(server)
            request = replace(request, tools=(*request.tools, *added))
            if request.prompted_tools:
                from promptc.models.prompted_tools import tool_instructions

                request = _with_system_text(request, tool_instructions(added))
    if scope and scope.recalled:
        request = replace(request, messages=[*request.messages, {"role": "user", "content": scope.recalled}])
    answer = await converse(plan, request, toolbox, place)
    merge_seen(place.run.seen, answer.seen.values())
    rules = plan.answer
    if rules.reads_edits and not answer.for_caller:
        from promptc.answers.edits import near_edits, read_edits

        limits = scope.edits if scope else () if rules.edits is None else (rules.edits,)
        place.effects.extend(Effect(edit, limits, rules.file_schemas, answer.seen) for edit in read_edits(answer.text))
        for warning in near_edits(answer.text):
            place.note(warning)
    return Outcome(StepResult(answer.text, answer.data), answer.seen, for_caller=answer.for_caller)


def _with_system_text(request: Request, text: str) -> Request:
    first, *rest = request.messages
    if first["role"] == "system" and isinstance(first["content"], str):
        return replace(request, messages=[first | {"content": f"{first['content']}\n\n{text}"}, *rest])
    return replace(request, messages=[{"role": "system", "content": text}, first, *rest])
