"""Runs a command, and writes its exit code, seconds and peak megabytes to a file.

A child starts with its parent's peak memory as its own, so the parent has to be a process as small as this one.
"""

import os
import sys
import time

figures, *command = sys.argv[1:]
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(command[0], command, os.environ), 0)
seconds = time.perf_counter() - start
megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
with open(figures, "w") as file:  # noqa: PTH123
    print(os.waitstatus_to_exitcode(status), seconds, megabytes, file=file)
