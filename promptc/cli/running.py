"""What a command sets up around specs while they run."""

import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from types import FrameType

import typer


@contextmanager
def running_specs() -> Iterator[None]:
    with _output_aside(), _ending_like_ctrl_c():
        yield


@contextmanager
def _output_aside() -> Iterator[None]:
    """Whatever a spec's own Python prints, or a program that it starts, is not the result."""
    # On a terminal the answer streams to the descriptor, and both outputs show alike.
    kept = os.dup(1) if not sys.stdout.isatty() and sys.stdout is sys.__stdout__ and sys.stderr else None
    try:
        if kept is not None:
            os.dup2(2, 1)
        with redirect_stdout(sys.stderr):
            yield
    finally:
        if kept is not None:
            os.dup2(kept, 1)
            os.close(kept)


@contextmanager
def _ending_like_ctrl_c() -> Iterator[None]:
    """A CI job's time-out or a closed terminal would end Python at once, and leave its servers running."""
    received: list[int] = []

    def interrupt(number: int, frame: FrameType | None) -> None:
        received.append(number)
        handler = signal.getsignal(signal.SIGINT)
        (handler if callable(handler) else signal.default_int_handler)(signal.SIGINT, frame)

    known = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    in_main = threading.current_thread() is threading.main_thread()
    taken = [number for number in known if in_main and signal.getsignal(number) is signal.SIG_DFL]
    for number in taken:
        signal.signal(number, interrupt)
    try:
        yield
    except KeyboardInterrupt:
        if not received:
            raise
        raise typer.Exit(128 + received[0]) from None
    finally:
        for number in taken:
            signal.signal(number, signal.SIG_DFL)
