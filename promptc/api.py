"""The Python API."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from promptc.compiler.program import Program
from promptc.compiler.scope import Project
from promptc.plan import Plan

if TYPE_CHECKING:
    from promptc.executor.events import Event
    from promptc.executor.result import Result


def load(spec: str | Path, folder: str | Path | None = None) -> Program:
    """A spec by id or path, from the workspace around `folder` (the current one by default).

    Settings and the specs that it names are read now, or when first needed, and then kept.
    """
    return Program.load(spec, Project.open(folder))


def load_plan(path: str | Path) -> Plan:
    from promptc.plan_file import read_plan

    return read_plan(Path(path), str(path))


async def arun(
    plan: Plan,
    *,
    tools: Mapping[str, Callable[..., Any]] | None = None,
    on_text: Callable[[str], None] | None = None,
    on_event: "Callable[[Event], None] | None" = None,
    max_tool_calls: int = 100,
    max_cost: float | None = None,
    concurrency: int | None = None,
) -> "Result":
    """Runs a plan. `tools` gives a function to each tool that has no action. `Result.apply` writes the edits."""
    from promptc.executor.execute import execute
    from promptc.executor.options import RunOptions, Spending

    spending = Spending.up_to(max_cost)
    return await execute(plan, RunOptions(max_tool_calls, spending, concurrency, tools or {}, on_text, on_event))


def run(plan: Plan, **options: Any) -> "Result":
    """Like `arun`, and blocks until it is done. It also works where a loop is running, as in a notebook."""
    import asyncio

    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(1) as pool:
            return pool.submit(run, plan, **options).result()
    return asyncio.run(arun(plan, **options))
