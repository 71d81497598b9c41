"""A run's events as lines on stderr, and as a readable file."""

import sys
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from promptc.answers.fences import fenced
from promptc.cli.styled import money, show_lines, show_result
from promptc.executor.events import Event

if TYPE_CHECKING:
    from rich.progress import Progress


def event_line(event: Event) -> str:
    facts = [event.label]
    if event.usage:
        facts += [f"{event.usage.input_tokens:,} in, {event.usage.output_tokens:,} out"]
    if event.kind == "model":
        facts += [f"{event.seconds:.2f} s"]
    if event.usage:
        facts += [money(event.usage.cost) if event.usage.calls else "kept answer"]
    if event.total is not None:
        facts += [f"{event.total:,} item{'' if event.total == 1 else 's'}"]
    if event.error:
        facts += ["failed" if event.kind == "model" else "failed: " + event.error.partition("\n")[0][:200]]
    return " · ".join(facts)


class Trace:
    """One line for each model call when it ends, and for each tool and step when it starts."""

    def __init__(self, quiet: bool, keep: bool) -> None:
        self.quiet = quiet
        self.events: list[Event] | None = [] if keep else None
        self.streamed = False
        self._mid_line = False
        self._stdout = sys.stdout
        self._progress: Progress | None = None
        self._bars: dict[int | None, Any] = {}
        self._loops: set[int] = set()
        self._items: dict[int | None, str] = {}

    def text(self, text: str) -> None:
        """A piece of the answer, for a terminal."""
        if text:
            self.streamed, self._mid_line = True, not text.endswith("\n")
            show_result(text, "", self._stdout)

    def end_line(self) -> None:
        if self._mid_line:
            self._mid_line = False
            show_result("\n", "", self._stdout)

    def __call__(self, event: Event) -> None:
        if self.events is not None and event.ended:
            self.events.append(event)
        if self.quiet:
            return
        if event.kind == "each" and sys.stderr.isatty():
            self._bar(event)
        elif event.parent in self._bars and event.ended and event.kind == "step" and self._progress:
            self._progress.advance(self._bars[event.parent], 0 if event.error == "stopped" else 1)
        # Items run at once and their lines mingle, so each line names its item, and an item has no line of its own.
        is_item = event.kind == "step" and event.parent in self._loops
        item = self._items.get(event.parent, "")
        if event.ended:
            self._items.pop(event.id, None)
        else:
            self._items[event.id] = f"{item}{event.label} · " if is_item else item
            self._loops |= {event.id} if event.kind == "each" else set()
        shown_at_end = event.kind in ("model", "note")
        shown = event.ended == shown_at_end or (event.kind == "tool" and event.error)
        if shown and not is_item and (not self._bars or event.kind == "note"):
            self.end_line()
            style = "yellow" if event.kind == "note" or event.error else "dim"
            start = "  " * (event.depth - item.count(" · ")) + item
            show_lines((start + line, style) for line in event_line(event).split("\n"))

    def _bar(self, event: Event) -> None:
        from rich.console import Console
        from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

        if self._progress is None:
            columns = (
                TextColumn("{task.description}", markup=False),
                BarColumn(),
                MofNCompleteColumn(),
                TimeElapsedColumn(),
            )
            self._progress = Progress(*columns, console=Console(stderr=True), redirect_stdout=False)
            self._progress.start()
        if not event.ended:
            self._bars[event.id] = self._progress.add_task(event.label, total=event.total)
            return
        del self._bars[event.id]
        if not self._bars:
            self._progress.stop()
            self._progress = None


def trace_markdown(events: Sequence[Event]) -> str:
    children: dict[int | None, list[Event]] = {}
    for event in sorted(events, key=lambda event: event.id):
        children.setdefault(event.parent, []).append(event)
    return "\n\n".join(["# Trace", *_sections(children, None)]) + "\n"


def _sections(children: dict[int | None, list[Event]], parent: int | None) -> Iterator[str]:
    said = 0
    for event in children.get(parent, ()):
        if event.kind == "note":
            yield f"> {' '.join(event.label.split())}"
            continue
        yield f"{'#' * min(event.depth + 2, 6)} {event.kind}: {event_line(event)}"
        messages = event.detail.get("messages", [])
        # A later turn repeats the conversation so far, whose answers and tool results are already above.
        for message in messages[said if said < len(messages) else 0 :]:
            if not said or message["role"] not in ("assistant", "tool"):
                content = message.get("content") or ""
                parts = [content] if isinstance(content, str) else [p.get("text", f"[{p['type']}]") for p in content]
                yield _fenced(message["role"], "\n".join(parts))
        said = len(messages) or said
        if "arguments" in event.detail:
            yield _fenced("arguments", event.detail["arguments"])
        yield from _sections(children, event.id)
        yield from (_fenced(key, event.detail[key]) for key in ("answer", "result") if event.detail.get(key))
        if event.error:
            yield _fenced("error", event.error)


def _fenced(label: str, text: str) -> str:
    return f"**{label}**\n\n{fenced(text, 'text')}"
