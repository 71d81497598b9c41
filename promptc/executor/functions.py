"""The `python` action, and functions that a caller binds to tools."""

import asyncio
import importlib
import inspect
import json
import keyword
import sys
import threading
import traceback
import typing
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from functools import lru_cache, partial
from pathlib import Path
from types import ModuleType
from typing import Any

from promptc.compiler.results import to_json
from promptc.compiler.scope import Scope
from promptc.compiler.toolset import python_file
from promptc.errors import PromptcError, RunError
from promptc.executor.run import Place
from promptc.spec.model import Python

_PLAIN = (str, int, float, bool, list, dict, Any)
_LOADING = threading.Lock()


async def call_python(action: Python, arguments: Mapping[str, Any], scope: Scope, place: Place) -> Any:
    if action.built_in:
        function = getattr(importlib.import_module(action.module), action.function)
        named = {f"{name}_" if keyword.iskeyword(name) else name: value for name, value in arguments.items()}
        return await call_function(partial(function, place), named)
    path = python_file(action, scope.spec, scope.project)
    function = await call_function(
        lambda: getattr(_module(path, path.stat().st_mtime_ns), action.function), {}, raw=True
    )
    return await call_function(function, arguments)


async def call_function(function: Callable[..., Any], arguments: Mapping[str, Any], raw: bool = False) -> Any:
    """Its result as JSON data. A plain function runs in a thread, so that others go on meanwhile."""
    try:
        typed = _typed(function, arguments)
        value = await (
            function(**typed) if inspect.iscoroutinefunction(function) else _in_thread(partial(function, **typed))
        )
        return value if raw or isinstance(value, str) else json.loads(to_json(value))
    except PromptcError:
        raise
    except (Exception, SystemExit) as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        raise RunError(f"{type(error).__name__}: {error} ({Path(frame.filename).name}:{frame.lineno})") from None


def _in_thread(work: Callable[[], Any]) -> "asyncio.Future[Any]":
    """A daemon thread, unlike those of a pool, cannot hold the process after a time-out or Ctrl-C."""
    done: Future[Any] = Future()
    done.set_running_or_notify_cancel()

    def run() -> None:
        try:
            done.set_result(work())
        except SystemExit as error:
            done.set_exception(RuntimeError(f"the function called exit({error.code!r})"))
        except Exception as error:
            done.set_exception(RuntimeError(error) if isinstance(error, StopIteration) else error)

    threading.Thread(target=run, daemon=True).start()
    return asyncio.wrap_future(done)


@lru_cache(maxsize=64)
def _module(path: Path, _modified: int) -> ModuleType:
    with _LOADING:
        name = f"promptc_user_{abs(hash((path, _modified)))}"
        if name not in sys.modules:
            module = sys.modules[name] = ModuleType(name)
            module.__file__ = str(path)
            if str(path.parent) not in sys.path:
                sys.path.append(str(path.parent))
            try:
                exec(compile(path.read_bytes(), path, "exec"), vars(module))
            except BaseException:
                del sys.modules[name]
                raise
        return sys.modules[name]


def _typed(function: Callable[..., Any], arguments: Mapping[str, Any]) -> dict[str, Any]:
    """JSON data as the enums, dataclasses, dates and paths that the function's annotations ask for."""
    try:
        hints = typing.get_type_hints(function) if arguments and inspect.isfunction(function) else {}
    except NameError:
        hints = {}
    typed = dict(arguments)
    for name in typed.keys() & hints.keys():
        if hints[name] not in _PLAIN and isinstance(typed[name], str | int | list | dict):
            from pydantic import PydanticUserError, TypeAdapter

            try:
                typed[name] = TypeAdapter(hints[name]).validate_python(typed[name])
            except PydanticUserError:
                continue
    return typed
