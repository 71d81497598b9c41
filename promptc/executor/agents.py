"""Runs a declared tool as a task. The agents among them share a memory."""

from typing import Any

from promptc.compiler.results import to_json
from promptc.compiler.scope import Scope
from promptc.compiler.tasks import enter_spec
from promptc.compiler.toolset import Tool, tool_scope
from promptc.errors import PromptcError, RunError
from promptc.executor.options import HaltError
from promptc.executor.outcome import RunTask
from promptc.executor.run import Place
from promptc.spec.model import Prompt

MEMORY_SPEC = "agent_memory"
_NOTHING = "NOTHING"


async def run_tool(run_task: RunTask, tool: Tool, scope: Scope, arguments: dict[str, Any], place: Place) -> str:
    scope = scope._replace(in_tool=True, recalled="")
    inner = (
        enter_spec(tool.spec, arguments, scope) if tool.task is tool.spec.task else tool_scope(tool, scope, arguments)
    )
    is_agent = isinstance(tool.task.action, Prompt) and bool(tool.task.tools)
    question = arguments["query"] if list(arguments) == ["query"] else to_json(arguments)
    if is_agent and place.run.memory:
        inner = inner._replace(recalled=await _recall(run_task, str(question), inner, place))
    outcome = await run_task(tool.task, inner, None, place)
    if outcome.for_caller:
        raise RunError(f"{tool.schema.name} called a tool that has no action")
    if is_agent:
        place.run.memory.append({"agent": tool.schema.name, "question": question, "answer": outcome.text})
    return "(skipped: its condition is false)" if outcome.result.skipped else outcome.text


async def _recall(run_task: RunTask, question: str, scope: Scope, place: Place) -> str:
    """What earlier answers say on this question. The agent still decides whether that is enough."""
    spec = scope.project.library.get(MEMORY_SPEC)
    inner = enter_spec(spec, {"query": question, "memory": list(place.run.memory)}, scope)
    if scope.override:
        # With no callers it counts as the spec that --model applies to.
        inner = inner._replace(callers=())
    try:
        with place.span("step", "memory") as (inside, _):
            text = (await run_task(spec.task, inner, None, inside)).text.strip()
    except HaltError:
        raise
    except PromptcError as error:
        place.note(f"the agents' memory was not consulted: {error.faults[0].message}")
        return ""
    return "" if not text or text.upper().startswith(_NOTHING) else f"Other agents have already found this:\n{text}"
