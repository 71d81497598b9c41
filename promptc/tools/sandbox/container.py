"""The sandbox on Docker or Podman: a new container for each program, on a volume that lasts for the run."""

import uuid
from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass

from promptc.errors import RunError
from promptc.tools.sandbox.packages import INSTALL_SECONDS, REQUIREMENTS, VERSION
from promptc.tools.sandbox.process import Limits, Outcome, run_process

_IMAGE = f"localhost/promptc-sandbox:{VERSION}"
# A new volume takes the owner of the folder that it covers.
_DOCKERFILE = f"""FROM docker.io/library/python:3.12-slim
RUN pip install --no-cache-dir --only-binary :all: {" ".join(f"'{line}'" for line in REQUIREMENTS)}
RUN mkdir /workspace && chown 60000:60000 /workspace
USER 60000:60000
WORKDIR /workspace
"""
_ENGINE_SECONDS = 20


@dataclass(frozen=True)
class Container:
    program: str
    volume: str
    limits: Limits

    async def python(self, arguments: Sequence[str], stdin: Iterable[bytes]) -> Outcome:
        name, limits = f"promptc-{uuid.uuid4().hex}", self.limits
        command = [
            *(self.program, "run", "--rm", "--interactive", "--name", name, "--pull=never", "--network=none"),
            *("--read-only", "--cap-drop=ALL", "--security-opt=no-new-privileges", f"--pids-limit={limits.processes}"),
            *(f"--memory={limits.memory}", f"--memory-swap={limits.memory}", "--tmpfs=/tmp:mode=1777"),
            *(f"--volume={self.volume}:/workspace", _IMAGE, "python", *arguments),
        ]
        outcome = None
        try:
            outcome = await run_process(command, limits.seconds, stdin)
            return outcome
        finally:
            # Ending the client leaves its container running.
            if outcome is None or outcome.stopped:
                await run_process([self.program, "kill", name], _ENGINE_SECONDS)


async def engine_fault(program: str) -> str:
    """Why the engine cannot be used, or nothing when it can."""
    outcome = await run_process([program, "info"], _ENGINE_SECONDS)
    return "its engine is not running" if outcome.code else ""


@asynccontextmanager
async def open_container(program: str, limits: Limits, note: Callable[[str], None]) -> AsyncIterator[Container]:
    if (await run_process([program, "image", "inspect", _IMAGE], _ENGINE_SECONDS)).code:
        note(f"building the image {_IMAGE} for the sandbox, once")
        built = await run_process([program, "build", "--tag", _IMAGE, "-"], INSTALL_SECONDS, [_DOCKERFILE.encode()])
        if built.code:
            raise RunError(f"could not build the sandbox's image: {built.stopped or built.text.strip()[-600:]}")
    volume = f"promptc-{uuid.uuid4().hex}"
    try:
        yield Container(program, volume, limits)
    finally:
        await run_process([program, "volume", "rm", "--force", volume], _ENGINE_SECONDS)
