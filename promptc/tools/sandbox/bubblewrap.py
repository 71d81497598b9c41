"""The sandbox on Linux: new namespaces that hold the system's programs, Python and one writable folder."""

import asyncio
import os
import shutil
import sys
import tempfile
from collections.abc import AsyncIterator, Iterable, Iterator, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from promptc.tools.sandbox.process import Limits, Outcome, run_process

# Not all of /usr, where a workspace may be: /usr/src/app is a common place.
_SYSTEM = (
    "/bin /lib /lib64 /usr/bin /usr/lib /usr/lib64 /usr/local/lib /usr/share/zoneinfo "
    "/etc/ld.so.cache /etc/fonts/fonts.conf"
)
_PYTHON = "/opt/python/bin/python"


@dataclass(frozen=True)
class Bubblewrap:
    program: str
    folder: Path
    packages: Path
    limits: Limits

    async def python(self, arguments: Sequence[str], stdin: Iterable[bytes]) -> Outcome:
        mounts = [
            *("--ro-bind", str(self.packages), "/opt/packages"),
            *("--bind", str(self.folder / "workspace"), "/workspace"),
            *("--bind", str(self.folder / "tmp"), "/tmp"),
            *("--bind", str(self.folder / "tmp"), "/dev/shm"),
            *("--chdir", "/workspace"),
        ]
        command = _command(self.program, mounts, arguments)
        return await run_process(command, self.limits.seconds, stdin, env={}, watch=self._excess)

    def _excess(self, pid: int) -> str:
        """The kernel's limits hold for each process and file. These hold for all of them together."""
        sizes = list(_resident_sizes(pid))
        if len(sizes) > self.limits.processes:
            return f"the limit of {self.limits.processes} processes"
        if sum(sizes) > self.limits.memory:
            return f"the memory limit of {self.limits.memory >> 20} MB"
        used = 0
        for entry in _entries(self.folder):
            with suppress(OSError):
                used += max(entry.stat(follow_symlinks=False).st_size, 4096)
        return f"the disk limit of {self.limits.disk >> 20} MB" if used > self.limits.disk else ""


async def bubblewrap_fault(program: str) -> str:
    """Why bubblewrap cannot work here, or nothing when it can."""
    outcome = await run_process(_command(program, [], ["-I", "-S", "-c", ""]), 20, env={})
    return (outcome.stopped or outcome.text.strip() or "it does not start") if outcome.code else ""


@asynccontextmanager
async def open_bubblewrap(program: str, packages: Path, limits: Limits) -> AsyncIterator[Bubblewrap]:
    # Not TemporaryDirectory: before Python 3.11.8 its clean-up changes permissions through links.
    folder = Path(tempfile.mkdtemp(prefix="promptc-sandbox-"))
    try:
        (folder / "workspace").mkdir()
        (folder / "tmp").mkdir()
        yield Bubblewrap(program, folder, packages, limits)
    finally:
        await asyncio.to_thread(_remove, folder)


def _command(program: str, mounts: list[str], arguments: Sequence[str]) -> list[str]:
    shown = {path: path for path in _SYSTEM.split()}
    # Python is often installed under the home folder, so it is shown elsewhere, and without its neighbours.
    shown[_PYTHON] = os.path.realpath(getattr(sys, "_base_executable", sys.executable))
    shown |= {f"/opt/python/{name}": f"{sys.base_prefix}/{name}" for name in ("lib", "lib64")}
    return [
        *(program, "--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"),
        *("--hostname", "sandbox", "--setenv", "LD_LIBRARY_PATH", "/opt/python/lib"),
        *(word for inner, outer in shown.items() for word in ("--ro-bind-try", outer, inner)),
        *("--proc", "/proc", "--dev", "/dev"),
        *mounts,
        *("--remount-ro", "/proc", "--remount-ro", "/dev", "--remount-ro", "/"),
        *(_PYTHON, *arguments),
    ]


def _resident_sizes(pid: int) -> Iterator[int]:
    """The bytes in memory of each process in the sandbox, read from its own /proc."""
    import mmap

    with suppress(OSError, IndexError):
        first = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()[0]
        listing = Path(f"/proc/{first}/root/proc")
        # Until bubblewrap has changed its root, this is the host's list.
        if listing.stat().st_dev != Path("/proc").stat().st_dev:
            for process in filter(lambda path: path.name.isdigit(), listing.iterdir()):
                with suppress(OSError):
                    yield int((process / "statm").read_text().split()[1]) * mmap.PAGESIZE


def _entries(folder: Path) -> Iterator[os.DirEntry[str]]:
    """All that is under a folder, each folder before it is opened. No link is followed."""
    pending = [str(folder)]
    while pending:
        with suppress(OSError), os.scandir(pending.pop()) as entries:
            for entry in entries:
                yield entry
                if entry.is_dir(follow_symlinks=False):
                    pending.append(entry.path)


def _remove(folder: Path) -> None:
    with suppress(OSError, RecursionError):
        for entry in _entries(folder):
            if entry.is_dir(follow_symlinks=False):
                Path(entry.path).chmod(0o700)
        shutil.rmtree(folder, ignore_errors=True)
