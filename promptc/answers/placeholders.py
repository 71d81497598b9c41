"""Recognises lines that stand in for text that the model did not write out."""

import re
from itertools import pairwise

_LONGEST = 200
_FEWEST_LOST = 3
_HEADING = re.compile(r"#{2,6} .*|#(?: [A-Z]\w*)+")
_DOTS = ("...", "…", "⋮")
_DRESS = " \t#/*<>!-;%()[]{}.…_\"'"
_THING = (
    r"(?:file|code|contents?|text|document|class(?:es)?|functions?|methods?|lines?|imports?|implementation|logic"
    r"|module|script|config(?:uration)?|sections?|tests?|body|component|styles?|rules|entries|fields|data|readme)"
)
_SAME = (
    r"(?:unchanged|unmodified|untouched|the same|same|as before|as above|as is|as it was|omitted|truncated|elided"
    r"|do(?:es)? not change|not changed|not shown|for brevity|go(?:es)? here|here|continues?|follows?)"
)
_LINK = r"(?:(?:is|are|remains?|stays?|left|kept) )*"
_OTHER = r"(?:existing|remaining|previous|original|unchanged|other)"
_STANDS_IN = re.compile(
    rf"(?:keep |leave )?(?:all |the |your )*(?:"
    rf"(?:rest|remainder)(?: of (?:\w+ ){{0,3}}{_THING})?(?: {_LINK}{_SAME})+"
    rf"|(?:rest|remainder) of (?:the |your |this )?(?:{_OTHER} )?(?:file|code|document|class|function|contents?)"
    rf"|(?:{_OTHER} (?:\w+ )?{_THING}|everything else|everything (?:above|below))(?: {_LINK}{_SAME})+"
    rf"|(?:existing|remaining|unchanged) (?:code|contents?)"
    rf"|(?:\d+ (?:more )?)?{_THING}(?: [\d-]+)? {_LINK}(?:unchanged|omitted|truncated|the same)(?: for brevity)?"
    rf"|(?:omitted|truncated) for brevity"
    rf")(?: (?:above|below))?"
)
_ASIDE = re.compile(r"unchanged|same as before|no (?:other |further )?changes(?: (?:here|below|above))?")
_HINT = re.compile(rf"\b(?:rest|remainder|{_OTHER}|unmodified|same|omitted|truncated|snip|brevity|more {_THING})\b")
_LOOSE_HINT = re.compile(
    r"\b(?:rest|remain(?:der|ing|s)|unchanged|unmodified|untouched|omitted|identical|continues?|etc|and so on"
    rf"|no changes|as (?:is|before|it (?:is|was)|they (?:are|were))|{_OTHER} {_THING})\b"
)
_ASIDE_MARKS = ("#", "//", "/*", "{/*", "<!--", "--", ";", "%", "(", "[")
_TRAILING_COMMENT = re.compile(r"(?:\.\.\.|…|pass|\{)\s*(?:#|//|/\*)(.*)")


def find_placeholder(before: str, after: str) -> str | None:
    """The first line that is new in `after` and stands in for other text."""
    old_lines = before.split("\n")
    new_lines = after.split("\n")
    known = set(map(str.strip, old_lines))
    lost = known - set(map(str.strip, new_lines))
    shrinks = bool(before) and (len(new_lines) <= len(old_lines) or 2 * len(lost) > len(known))
    lines = list(map(str.strip, new_lines))
    gaps = _gaps(old_lines, lines) if shrinks else ()
    for at, line in enumerate(lines):
        if line in known or len(line) > _LONGEST:
            continue
        if _stands_in(line, shrinks, bool(before)) or (at in gaps and _LOOSE_HINT.search(line.lower())):
            return line
    return None


def _gaps(old_lines: list[str], lines: list[str]) -> set[int]:
    """The comments that lead into no text, in a file that has lost several lines. There a hint is enough."""
    if sum(map(bool, lines)) + _FEWEST_LOST > sum(bool(line.strip()) for line in old_lines):
        return set()
    return {
        at
        for at, (line, below) in enumerate(pairwise([*lines, ""]))
        if line.startswith((*_ASIDE_MARKS, '"""')) and not below.strip("})];,")
        # A Markdown heading leads into what follows a blank line.
        if not (line.startswith("#") and _HEADING.fullmatch(line) and any(lines[at + 2 : at + 3]))
    }


def _stands_in(line: str, shrinks: bool, existed: bool) -> bool:
    if comment := _TRAILING_COMMENT.search(line):
        line = "# " + comment[1]
    words = " ".join(re.sub(r"[,:()]", " ", line.strip(_DRESS).lower()).split())
    core = line.strip(_DRESS.replace(".…", "").replace("\"'", ""))
    if not words or core in _DOTS:
        # Dots alone are also Python, YAML and prose, so they count only where old text went missing.
        return shrinks and core in _DOTS
    aside = line.startswith(_ASIDE_MARKS)
    # Dots that touch a name are a spread, as in `...rest`.
    leading_dots = core.startswith(("... ", "…")) or (aside and line[0] not in "([" and core.startswith("..."))
    if leading_dots and _HINT.search(words):
        return True
    if aside and shrinks and (_ASIDE.fullmatch(words) or (core.endswith(_DOTS) and _HINT.search(words))):
        return True
    return bool(_STANDS_IN.fullmatch(words)) and (aside or existed)
