"""Markdown on a terminal, drawn while it arrives."""

from time import monotonic

from markdown_it import MarkdownIt
from rich.console import Console
from rich.live import Live
from rich.markdown import Markdown

_REDRAW_SECONDS = 0.05


def markdown_parser() -> MarkdownIt:
    """HTML stays text, and an image becomes a link, so that showing an answer runs and fetches nothing."""
    return MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable("image")


class LiveMarkdown:
    """Prints each block once it is complete. Only the last is redrawn, so a long answer scrolls as usual."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self._parser = markdown_parser()
        self._pending = ""
        self._next_draw = 0.0
        self._live: Live | None = None

    def add(self, text: str) -> None:
        self._pending += text
        if (started := monotonic()) >= self._next_draw:
            self._draw()
            # A block that is slow to draw is drawn less often.
            self._next_draw = started + max(_REDRAW_SECONDS, 5 * (monotonic() - started))

    def flush(self) -> None:
        if self._live:
            self._live.stop()
            self._live = None
        if self._pending.strip():
            self._console.print(self._rendered(self._pending))
        self._pending = ""

    def _draw(self) -> None:
        if self._live is None:
            self._live = Live(console=self._console, transient=True, redirect_stdout=False, redirect_stderr=False)
            self._live.start()
        lines = self._pending.split("\n")
        # The line that is still arriving could yet turn out to belong to the block before it.
        tokens = self._parser.parse("\n".join(lines[:-1]))
        starts = [token.map[0] for token in tokens if token.level == 0 and token.map]
        first = starts[-1] if len(starts) > 1 else 0
        self._pending = "\n".join(lines[first:])
        self._live.update(self._rendered(self._pending))
        if first:
            self._console.print(self._rendered("\n".join(lines[:first])), "")

    def _rendered(self, text: str) -> Markdown:
        shown = Markdown("", code_theme="ansi_dark", hyperlinks=False)
        shown.parsed = self._parser.parse(text)
        return shown
