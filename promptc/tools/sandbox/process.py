"""A child process whose output and time are bounded, and which never outlives its caller."""

import asyncio
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

MOST_OUTPUT = 4 << 20


@dataclass(frozen=True)
class Limits:
    """What one program in the sandbox may use."""

    seconds: int = 60
    memory: int = 2 << 30
    disk: int = 1 << 30
    processes: int = 128


@dataclass(frozen=True)
class Outcome:
    code: int
    output: bytes
    """Stdout and stderr, in the order written."""
    stopped: str = ""
    """The limit that ended the process, if one did."""

    @property
    def text(self) -> str:
        return self.output.decode(errors="replace")


async def run_process(
    command: Sequence[str],
    seconds: float,
    stdin: Iterable[bytes] = (),
    *,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    watch: Callable[[int], str] | None = None,
) -> Outcome:
    """Run a command. `watch` is given its process id now and then, and names a limit that it has passed."""
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(
        *command, stdin=pipe, stdout=pipe, stderr=asyncio.subprocess.STDOUT, cwd=cwd, env=env
    )
    output = bytearray()

    async def feed() -> None:
        assert process.stdin
        with suppress(ConnectionError):
            try:
                for piece in stdin:
                    process.stdin.write(piece)
                    await process.stdin.drain()
            finally:
                process.stdin.close()

    async def collect() -> str:
        assert process.stdout
        while piece := await process.stdout.read(1 << 16):
            output.extend(piece)
            if len(output) > MOST_OUTPUT:
                return f"the limit of {MOST_OUTPUT >> 20} MB of output"
        await process.wait()
        return ""

    feeding, collecting = asyncio.create_task(feed()), asyncio.create_task(collect())
    stopped = ""
    try:
        async with asyncio.timeout(seconds):
            while not stopped and not collecting.done():
                await asyncio.wait([collecting], timeout=0.1)
                if collecting.done():
                    stopped = collecting.result()
                elif watch:
                    stopped = await asyncio.to_thread(watch, process.pid)
    except TimeoutError:
        stopped = f"the time limit of {seconds:g} s"
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        collecting.cancel()
        feeding.cancel()
        fed, _ = await asyncio.gather(feeding, collecting, return_exceptions=True)
        # The process is not reaped until its pipe is empty, and a child of it may keep the pipe open.
        with suppress(TimeoutError):
            await asyncio.wait_for(process.communicate(), 5)
    if isinstance(fed, Exception):
        raise fed
    return Outcome(-1 if process.returncode is None else process.returncode, bytes(output), stopped)
