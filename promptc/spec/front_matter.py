"""Splits a file into front matter between `---` lines, or `+++` lines as Prompty allows, and a body."""

import re

_OPENING = re.compile(r"(?:[ \t]*(?:#.*)?\n)*+(---|\+\+\+)[ \t]*\n")
_CLOSING = {fence: re.compile(rf"^{re.escape(fence)}[ \t]*(?:\n|\Z)", re.MULTILINE) for fence in ("---", "+++")}


def split_front_matter(text: str) -> tuple[int, int] | None:
    """Where the front matter ends and where the body starts, or None for a file with no such parts."""
    opening = _OPENING.match(text)
    closing = opening and _CLOSING[opening[1]].search(text, opening.end())
    return closing.span() if closing else None
