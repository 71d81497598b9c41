"""The `promptc` command."""

import gc
import os
import sys

from promptc.warm import COLLECT_AFTER
from promptc.warm.client import SERVED, run_warm
from promptc.warm.identity import why_off


def main() -> None:
    try:
        sys.exit(_run())
    except KeyboardInterrupt:
        sys.exit(130)


def _run() -> int:
    brief = len(sys.argv) > 1 and sys.argv[1] in SERVED
    warm = brief and not why_off()
    if warm and (code := run_warm()) is not None:
        os._exit(code)

    gc.set_threshold(COLLECT_AFTER)
    from promptc.cli.app import run_command
    from promptc.warm.ending import wind_up

    code = run_command(sys.argv[1:])
    if warm:
        from promptc.warm.control import start

        # Any sooner, it would compete with the command for the processor.
        start()
    if brief and wind_up():
        os._exit(code)
    return code


if __name__ == "__main__":
    main()
