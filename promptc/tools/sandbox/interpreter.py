"""The python_code_interpreter tools. The calls of one run share a folder, and take turns in the order made."""

import asyncio
import json
import posixpath
import shutil
import sys
from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path

from platformdirs import user_cache_path

from promptc.errors import InputError, RunError
from promptc.tools.context import ToolContext
from promptc.tools.sandbox.bubblewrap import Bubblewrap, bubblewrap_fault, open_bubblewrap
from promptc.tools.sandbox.container import Container, engine_fault, open_container
from promptc.tools.sandbox.packages import installed_packages
from promptc.tools.sandbox.process import Limits, Outcome
from promptc.workspace import File, Workspace
from promptc.workspace.patterns import compile_glob
from promptc.workspace.text import decode, opened

LIMITS = Limits()
_FOLDER = "/workspace"
_SHOWN_OF_A_FAILURE = 6000
_BLOCK = 1 << 20


@dataclass(frozen=True)
class _Session:
    sandbox: Bubblewrap | Container
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def call(self, *arguments: str, stdin: Iterable[bytes] = ()) -> Outcome:
        program = Path(__file__).with_name("inside.py").read_text(encoding="utf-8")
        # Isolated, so that no file in the sandbox's folder stands in for a module.
        return await self.sandbox.python(["-I", "-S", "-c", program, *arguments], stdin)


async def run(context: ToolContext, main: str) -> str:
    async with _turn(context) as session:
        limits = map(str, (LIMITS.seconds, LIMITS.memory, LIMITS.disk, LIMITS.processes))
        outcome = await session.call("run", *limits, stdin=[main.encode(errors="replace")])
    if outcome.stopped or outcome.code:
        cause = f"was stopped at {outcome.stopped}" if outcome.stopped else f"ended with exit code {outcome.code}"
        raise RunError(f"the program {cause}\n{outcome.text[-_SHOWN_OF_A_FAILURE:]}".rstrip())
    return outcome.text or "The program printed nothing. Use print() to see a value."


async def copy_files(context: ToolContext, from_: str, toFolder: str = ".") -> list[str]:
    """Copy workspace files as they are, and give their paths in the sandbox."""
    folder = _inner(toFolder)
    async with _turn(context) as session:
        start, files = await asyncio.to_thread(_select, context.workspace, from_)
        if not files:
            raise InputError(f"no file matches '{from_}'", hint="a glob leaves out ignored and protected files")
        if sum(file.size for file in files) > LIMITS.disk:
            raise InputError(f"'{from_}' holds more than the sandbox's {LIMITS.disk >> 20} MB")
        names = [posixpath.normpath(posixpath.join(folder, file.path.removeprefix(start))) for file in files]
        _check(await session.call("put", stdin=_stream(files, names)))
    return names


async def read_file(context: ToolContext, filename: str) -> str:
    name = _inner(filename)
    async with _turn(context) as session:
        outcome = await session.call("get", name)
    _check(outcome)
    if b"\0" in outcome.output:
        raise InputError(f"{name}: a binary file of {len(outcome.output):,} bytes; only text can be read")
    return decode(outcome.output, name)


@asynccontextmanager
async def _turn(context: ToolContext) -> AsyncIterator[_Session]:
    session = await context.shared("sandbox", lambda: _open(context))
    async with session.turn:
        yield session


@asynccontextmanager
async def _open(context: ToolContext) -> AsyncIterator[_Session]:
    faults = []
    if sys.platform == "linux" and (program := shutil.which("bwrap")):
        if not (fault := await bubblewrap_fault(program)):
            packages = await installed_packages(user_cache_path("promptc"), context.note)
            async with open_bubblewrap(program, packages, LIMITS) as bubblewrap:
                yield _Session(bubblewrap)
            return
        faults.append(f"; bubblewrap is installed, but fails with: {fault}")
    for engine in ("docker", "podman"):
        if program := shutil.which(engine):
            if not (fault := await engine_fault(program)):
                async with open_container(program, LIMITS, context.note) as container:
                    yield _Session(container)
                return
            faults.append(f"; {engine} is installed, but {fault}")
    refusal = RunError(
        f"there is no sandbox, so no code is run{''.join(faults)}",
        hint="install bubblewrap (Linux: apt install bubblewrap), Docker or Podman",
    )
    # The error goes to the model, but only the user can mend it.
    context.note(str(refusal))
    raise refusal


def _inner(name: str) -> str:
    path = posixpath.normpath(posixpath.join(_FOLDER, name.replace("\\", "/")))
    if "\0" in path or not f"{path}/".startswith(f"{_FOLDER}/"):
        raise InputError(f"{name}: outside the sandbox's folder", hint="give a relative path")
    return path[len(_FOLDER) + 1 :] or "."


def _select(workspace: Workspace, source: str) -> tuple[str, list[File]]:
    """The files, binary ones too, and the leading folders that their copies drop, as with `cp -r`."""
    location = workspace.resolve(source)
    path = workspace.relative(location)
    start = path[: path.rfind("/") + 1]
    if location.is_file():
        return start, [workspace.file_at(location)]
    if location.is_dir():
        names = [name for name in workspace.walk() if path == "." or name.startswith(f"{path}/")]
    else:
        while not (workspace.root / start).is_dir():
            start = start[: start.rfind("/", 0, -1) + 1]
        wanted = compile_glob(path.removeprefix(start))
        names = [name for name in workspace.walk() if name.startswith(start) and wanted.matches(name[len(start) :])]
    return start, [File(name, workspace.resolve(name)) for name in names]


def _stream(files: list[File], names: list[str]) -> Iterator[bytes]:
    for file, name in zip(files, names, strict=True):
        with opened(str(file.location), file.path) as stream:
            for offset in range(0, max(file.size, 1), _BLOCK):
                block = stream.read(_BLOCK)
                yield json.dumps([name, offset, len(block)]).encode() + b"\n" + block


def _check(outcome: Outcome) -> None:
    if outcome.stopped or outcome.code:
        raise RunError(f"stopped at {outcome.stopped}" if outcome.stopped else outcome.text.strip())
