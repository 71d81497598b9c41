"""Ends a process without taking litellm's thousands of modules apart."""

import atexit
import sys
import threading
from contextlib import suppress


def wind_up() -> bool:
    """Does what Python does before it frees its objects. False, with nothing done, if their freeing may matter.

    It may after a spec's own Python has run: a file that it left open is written out only then.
    """
    if sys.getprofile() or sys.gettrace() or any(name.startswith("promptc_user_") for name in list(sys.modules)):
        return False
    threading._shutdown()  # type: ignore[attr-defined]
    atexit._run_exitfuncs()
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, ValueError, AttributeError):
            stream.flush()
    return True
