"""Talks to a model in a process of its own.

A thread would not do: neither a download nor CTranslate2's reading of a long prompt can be interrupted, and a process
can be ended at once.
"""

import asyncio
import atexit
import json
import os
import subprocess
import sys
import threading
from collections.abc import AsyncGenerator, Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from promptc.errors import InputError, RunError

Event = dict[str, Any]


class ModelProcess:
    """Starts on the first request, stays for the next, and answers one at a time, from any event loop."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._queue = ThreadPoolExecutor(1, f"promptc-{name}")
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._serving: threading.Event | None = None
        atexit.register(self._end)

    async def ask(self, request: Mapping[str, Any]) -> AsyncGenerator[Event, None]:
        """Events with `text`, and then one without. Leaving early stops the model."""
        loop = asyncio.get_running_loop()
        events: asyncio.Queue[Event] = asyncio.Queue()
        abandoned = threading.Event()

        def deliver(event: Event) -> None:
            with suppress(RuntimeError):  # The loop has closed.
                loop.call_soon_threadsafe(events.put_nowait, event)

        self._queue.submit(self._exchange, json.dumps(request).encode() + b"\n", deliver, abandoned)
        try:
            while "text" in (event := await events.get()):
                yield event
        finally:
            with self._lock:
                abandoned.set()
                if self._serving is abandoned:
                    self._end()
        if "error" in event:
            raise (InputError if event.get("bad_input") else RunError)(event["error"])
        yield event

    def _exchange(self, request: bytes, deliver: Callable[[Event], None], abandoned: threading.Event) -> None:
        try:
            with self._lock:
                if abandoned.is_set():
                    return
                if self._process is None or self._process.poll() is not None:
                    self._end()
                    self._process = self._start()
                process, self._serving = self._process, abandoned
            assert process.stdin and process.stdout
            process.stdin.write(request)
            process.stdin.flush()
            while "text" in (event := json.loads(process.stdout.readline())):
                deliver(event)
        except (OSError, ValueError):
            event = {"error": "the embedded model's process ended without an answer; it may have run out of memory"}
        with self._lock:
            self._serving = None
        deliver(event)

    def _start(self) -> subprocess.Popen[bytes]:
        # -P keeps the workspace's files from standing in for modules. A session of its own keeps Ctrl-C for the parent.
        return subprocess.Popen(
            [sys.executable, "-P", "-m", "promptc.local.worker", self._name],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={"HF_HUB_DISABLE_TELEMETRY": "1", "HF_HUB_VERBOSITY": "error", **os.environ},
            start_new_session=True,
        )

    def _end(self) -> None:
        if process := self._process:
            self._process = None
            process.kill()
            with suppress(OSError), process:
                pass
