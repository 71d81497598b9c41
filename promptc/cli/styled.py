"""Lines on stderr that hold a model's text: coloured on a terminal, and never able to control it."""

import re
import sys
from collections.abc import Iterable

_UNPRINTABLE = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(line: str) -> str:
    """Control characters and those that reorder text are shown as escapes."""
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), line)


def show_lines(lines: Iterable[tuple[str, str]]) -> None:
    """Prints pairs of a line and its rich style."""
    if not sys.stderr.isatty():
        sys.stderr.write("".join(f"{printable(line)}\n" for line, _ in lines))
        return
    from rich.console import Console
    from rich.text import Text

    text = Text.assemble(*((f"{printable(line)}\n", style) for line, style in lines))
    Console(stderr=True).print(text, end="", soft_wrap=True)
