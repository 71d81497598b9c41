"""Gets ready all that is the same for every command."""

import gc
import os
import pkgutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from pathlib import Path
from types import FrameType
from typing import Any

from promptc.warm import COLLECT_AFTER
from promptc.warm.client import SERVED
from promptc.warm.resident.rehearsal import rehearse

_PACKAGES = ("answers", "batch", "compiler", "documents", "evals", "executor", "models", "spec", "workspace")
_MODULES = (
    *("promptc.api", "promptc.plan_file", "promptc.cli.edits", "promptc.cli.findings", "promptc.tools.fs", "dotenv"),
    # A real call needs these, and a mocked one does not.
    *("litellm._service_logger", "litellm.llms.anthropic.completion.transformation", "encodings.idna"),
)
_HARMLESS = {
    # Python's import path is compared as a whole, and each command looks for its temporary folder anew.
    *("HOME", "TMPDIR", "TEMP", "TMP"),
    # For litellm's log, which is off.
    "NO_COLOR",
    # For the OpenAI SDK's global client, which litellm does not use.
    *("AZURE_OPENAI_ENDPOINT", "OPENAI_API_TYPE", "OPENAI_API_VERSION"),
}
_CALLERS_DESCRIPTORS = 256


def preload(folder: int) -> frozenset[str]:
    """Returns the unset variables that libraries read while they were imported. A command that sets one runs cold."""
    gc.disable()
    with _watching_imports() as names, _low_descriptors_kept_free():
        _load_libraries()
        _load_promptc()
        # Python specialises code only after it has run several times, and doing so writes to memory.
        for _ in range(10):
            rehearse(folder)
    gc.collect()
    gc.freeze()
    gc.set_threshold(COLLECT_AFTER)
    gc.enable()
    if len(list(Path("/proc/self/task").iterdir())) > 1:
        raise RuntimeError("a library started a thread, which a fork would lose")
    return frozenset(names - _HARMLESS - os.environ.keys())


def _load_libraries() -> None:
    from promptc.compiler.tokens import count_text
    from promptc.models.runtime import load_litellm

    load_litellm()
    import_module("litellm.llms.custom_httpx.http_handler").get_ssl_configuration()
    count_text("Loads the vocabulary.", "o200k_base")


def _load_promptc() -> None:
    from promptc.cli.app import COMMANDS

    names = [*_MODULES, *(f"promptc.cli.{COMMANDS[name].partition(':')[0]}" for name in SERVED)]
    for package in _PACKAGES:
        folder = Path(__file__).parents[2] / package
        names += (module.name for module in pkgutil.walk_packages([str(folder)], f"promptc.{package}."))
    for name in (name for name in names if "pytest" not in name):
        # It may need an extra that is not installed. The command that needs it will say so.
        with suppress(ImportError):
            import_module(name)


@contextmanager
def _watching_imports() -> Iterator[set[str]]:
    names: set[str] = set()
    environ: Any = os.environ
    plain = environ.__class__

    def get(self: Any, name: str) -> Any:
        frame: FrameType | None = sys._getframe()
        while frame and frame.f_code.co_name != "_find_and_load":
            frame = frame.f_back
        if frame:
            names.add(name)
        return plain.__getitem__(self, name)

    environ.__class__ = type(plain.__name__, (plain,), {"__getitem__": get})
    try:
        yield names
    finally:
        environ.__class__ = plain


@contextmanager
def _low_descriptors_kept_free() -> Iterator[None]:
    """Files that stay open get numbers that no caller's are likely to have."""
    with ExitStack() as taken:
        for _ in range(min(_CALLERS_DESCRIPTORS, os.sysconf("SC_OPEN_MAX") // 2)):
            taken.callback(os.close, os.dup(0))
        yield
