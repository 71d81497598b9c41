"""promptc compiles prompt specs into plans, and runs them.

>>> spec = promptc.load("poem")
>>> plan = spec.compile(vars={"topic": "rain"})
>>> result = promptc.run(plan)
"""

# The command's first moments import this package, so it imports nothing until a name is asked for.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from promptc.api import arun, load, load_plan, run
    from promptc.compiler.program import Program
    from promptc.errors import InputError, PromptcError, RefusedError, RunError
    from promptc.executor.result import Result
    from promptc.plan import Plan

__all__ = [
    "InputError",
    "Plan",
    "Program",
    "PromptcError",
    "RefusedError",
    "Result",
    "RunError",
    "arun",
    "load",
    "load_plan",
    "run",
]

_HOMES = {
    **dict.fromkeys(("arun", "load", "load_plan", "run"), "api"),
    **dict.fromkeys(("InputError", "PromptcError", "RefusedError", "RunError"), "errors"),
    "Plan": "plan",
    "Program": "compiler.program",
    "Result": "executor.result",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'promptc' has no attribute '{name}'")
    from importlib import import_module

    globals()[name] = value = getattr(import_module(f"promptc.{_HOMES[name]}"), name)
    return value
