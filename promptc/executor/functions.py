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
from dataclasses import fields, is_dataclass
from enum import Enum
from functools import lru_cache, partial
from pathlib import Path
from types import ModuleType
from typing import Any

from promptc.compiler.results import EachResult, to_json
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
        # A file stands for its path.
        plain = json.loads(to_json(arguments))
        named = {f"{name}_" if keyword.iskeyword(name) else name: value for name, value in plain.items()}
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
        return value if raw or isinstance(value, str) else _as_data(value)
    except PromptcError:
        raise
    except (Exception, SystemExit) as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        where = "" if frame.filename == __file__ else f" ({Path(frame.filename).name}:{frame.lineno})"
        raise RunError(f"{type(error).__name__}: {error}{where}") from None


def _as_data(value: Any) -> Any:
    """JSON has no NaN and no infinity."""
    return json.loads(json.dumps(value, default=_plain), parse_constant=lambda _: None)


def _plain(value: Any) -> Any:
    if isinstance(value, Enum):
        return value.value
    if is_dataclass(value) and not hasattr(value, "TEMPLATE_FIELDS"):
        return {field.name: getattr(value, field.name) for field in fields(value)}
    # Pydantic's models, and NumPy's arrays and numbers.
    convert = getattr(value, "model_dump", None) or getattr(value, "tolist", None)
    return convert() if convert else json.loads(to_json(value))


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
    """The arguments as the text, whole numbers, enums, dataclasses, dates and paths that the annotations ask for."""
    try:
        hints = typing.get_type_hints(function) if arguments and inspect.isfunction(function) else {}
    except NameError:
        hints = {}
    typed = dict(arguments)
    for name in typed.keys() & hints.keys():
        hint, value = hints[name], typed[name]
        if hint is str and (hasattr(value, "TEMPLATE_FIELDS") or isinstance(value, EachResult)):
            typed[name] = str(value)
        elif (hint not in _PLAIN and value is not None) or (hint is int and isinstance(value, float)):
            from pydantic import PydanticUserError, TypeAdapter

            try:
                typed[name] = TypeAdapter(hint).validate_python(json.loads(to_json(value)))
            except PydanticUserError:
                continue
    return typed
