"""`python -m promptc.warm.resident NAME FOLDER LOCK`, as `control.start` runs it."""

import signal
import sys

from promptc.warm.control import FAILED, note
from promptc.warm.resident.command import serve_one
from promptc.warm.resident.freshness import Installation
from promptc.warm.resident.preload import preload
from promptc.warm.resident.server import Resident


def main(name: str, folder: int, lock: int) -> None:
    # The first caller's signal settings came along through exec.
    signal.pthread_sigmask(signal.SIG_SETMASK, ())
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    resident = Resident(name, folder, lock)
    try:
        if not resident.wanted():
            raise RuntimeError("it cannot be started with the same options and import path as the command")
        installation = Installation()
        import_settings = preload(folder)
        installation.add_imported()
    except Exception as error:
        note(lock, f"{FAILED}{error}")
        return
    serve_one(resident.serve(installation), import_settings)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))
