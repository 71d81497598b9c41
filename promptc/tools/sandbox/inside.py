"""The program that starts inside the sandbox. Its source is the argument of `python -c`, so it imports no promptc.

Files go in and out through it. The host never opens a path that sandboxed code could have turned into a link.
"""

import os
import re
import shutil
import sys
from pathlib import Path


def run(seconds: str, memory: str, disk: str, processes: str) -> None:
    """Become the program on stdin, under limits that it cannot raise."""
    if sys.platform == "win32":
        sys.exit("the sandbox is always Linux")
    import resource

    program = Path("/tmp/main.py")
    program.unlink(missing_ok=True)
    program.write_bytes(sys.stdin.buffer.read())
    limits = {
        # The host's clock comes first. This ends a program whose host has gone.
        resource.RLIMIT_CPU: 2 * int(seconds),
        resource.RLIMIT_AS: int(memory),
        resource.RLIMIT_FSIZE: int(disk),
        resource.RLIMIT_CORE: 0,
    }
    # Before Linux 5.14 this would count the user's processes outside the sandbox too. It also counts threads.
    if [int(number) for number in re.findall(r"\d+", os.uname().release)[:2]] >= [5, 14]:
        limits[resource.RLIMIT_NPROC] = 4 * int(processes)
    for kind, wanted in limits.items():
        ceiling = resource.getrlimit(kind)[1]
        limit = wanted if ceiling == resource.RLIM_INFINITY else min(wanted, ceiling)
        resource.setrlimit(kind, (limit, limit))
    environment = {
        "PATH": "/opt/python/bin:/usr/local/bin:/usr/bin:/bin",
        "LD_LIBRARY_PATH": "/opt/python/lib",
        "PYTHONPATH": "/workspace:/opt/packages",
        "PYTHONUTF8": "1",
        "HOME": "/tmp",
        "MPLBACKEND": "Agg",
        # Each thread reserves address space, which the memory limit counts.
        "OPENBLAS_NUM_THREADS": "1",
    }
    os.execve(sys.executable, [sys.executable, "-B", "-u", str(program)], environment)


def put(*_: str) -> None:
    """Write the files on stdin. Each block of one follows a line of JSON: name, offset and size."""
    import json

    while header := sys.stdin.buffer.readline():
        name, offset, size = json.loads(header)
        path = Path(name)
        if not offset:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.unlink(missing_ok=True)
        with path.open("ab") as file:
            file.write(sys.stdin.buffer.read(size))


def get(name: str) -> None:
    if not Path(name).is_file():
        present = ", ".join(sorted(path.name for path in Path().iterdir())[:50])
        sys.exit(f"no file '{name}' in the sandbox, whose folder holds {present or 'nothing'}")
    with Path(name).open("rb") as file:
        shutil.copyfileobj(file, sys.stdout.buffer)


if __name__ == "__main__":
    try:
        globals()[sys.argv[1]](*sys.argv[2:])
    except OSError as error:
        sys.exit(f"{error.filename or 'sandbox'}: {error.strerror}")
