"""Finds role lines and Markdown images in a template's own text, and rewrites them as calls.

This happens before any value is known, which is why no value can start a message or attach a file.
"""

import re
from collections.abc import Iterator
from typing import Literal

from jinja2 import Environment

Mode = Literal["messages", "content", "plain"]
"""What counts in a template: role lines and images, images alone, or neither."""

ROLES = ("system", "developer", "user", "assistant")

# In the mask, a copy of the source of the same length, these stand for each character of a tag.
_STATEMENT, _OUTPUT, _RAW = "\x01", "\x02", "\x03"
_ROLE = rf"(?:#[ \t]*)?(?P<role>{'|'.join(ROLES)}|\x02++)(?:\[(?P<fields>[^\]\n\x01\x03]*)\])?[ \t]*:"
_ROLE_LINE = re.compile(rf"^[ \t\x01]*+(?:{_ROLE}[ \t\x01]*+)++$", re.IGNORECASE | re.MULTILINE)
_ONE_ROLE = re.compile(_ROLE, re.IGNORECASE)
_NAME_FIELD = re.compile(r"""(?:^|,)\s*name\s*=\s*(?:"([^"]*)"|'([^']*)'|([^,\s]+))""")
_ASKS_FOR_ROLE = re.compile(
    r"""(?:(?:^|\.)\s*(?:role|type)|\[\s*["']&?(?:[\w.]+\.)?(?:role|type)["']\s*\])\s*(?:\|\s*\w+\s*)*$"""
)
_IN_LINK = r"[^()\n\x01\x03]"
_TITLE = r"""(?:[ \t]+(?:"[^"\n\x01\x03]*"|'[^'\n\x01\x03]*'))?"""
# A code span is matched too, so that an image inside it is passed over.
_IMAGE = re.compile(
    r"(?<!`)(?P<ticks>`++)(?:[^`\n]|(?!(?P=ticks)(?!`))`++)++(?P=ticks)(?!`)"
    r"|!\[[^\[\]\n\x01\x03]*\]\([ \t]*"
    rf"(?:<(?P<bracketed>[^<>\n\x01\x03]+)>|(?P<plain>(?:{_IN_LINK}|\({_IN_LINK}*\))+?)){_TITLE}[ \t]*\)"
)


def mark_structure(text: str, mode: Mode, environment: Environment) -> str:
    if mode == "plain" or not (":" in text or "![" in text):
        return text
    source = _Masked(text, environment)
    changes = [*source.images(), *(source.roles() if mode == "messages" else ())]
    parts, done = [], 0
    for start, end, call in sorted(changes):
        if start >= done:
            # Line ends inside the tags that it replaces are kept, so that faults keep their line numbers.
            missing = "\n" * (text.count("\n", start, end) - call.count("\n"))
            parts += [text[done:start], f"{{{{ {call}{missing} }}}}"]
            done = end
    return "".join(parts) + text[done:]


class _Masked:
    def __init__(self, text: str, environment: Environment) -> None:
        self.text = text
        self.outputs: dict[int, tuple[int, str]] = {}
        """From the start of each `{{ }}` to its end and its expression."""
        mask = list(re.sub("[\x01-\x03]", "?", text))
        offset = opened = inside = 0
        for _, kind, value in environment.lex(text):
            start = max(text.find(value, offset), offset)
            offset = start + len(value)
            # A closing tag with '-' takes in the white space after it.
            end = start + len(value.rstrip())
            if kind.endswith("_begin"):
                opened, inside = start, offset
            elif kind.endswith("_end"):
                filler = {"variable_end": _OUTPUT, "raw_end": _RAW}.get(kind, _STATEMENT)
                mask[opened:end] = filler * (end - opened)
                if filler == _OUTPUT:
                    self.outputs[opened] = end, text[inside:start].strip()
        self.mask = "".join(mask)

    def roles(self) -> Iterator[tuple[int, int, str]]:
        for line in _ROLE_LINE.finditer(self.mask):
            for found in _ONE_ROLE.finditer(self.mask, *line.span()):
                start, end = found.span("role")
                if found["role"].startswith(_OUTPUT):
                    tag_end, expression = self.outputs[start]
                    if tag_end != end or not _ASKS_FOR_ROLE.search(expression):
                        continue
                name = _NAME_FIELD.search(found["fields"] or "")
                if found["fields"] is not None and "=" not in found["fields"]:
                    continue
                speaker = "none"
                if name and name.lastindex:
                    speaker = self.value(*(found.start("fields") + n for n in name.span(name.lastindex)))
                before, after = self.value(found.start(), start), self.value(end, found.end())
                yield *found.span(), f"_role({self.value(start, end)}, {speaker}, {before}, {after})"

    def images(self) -> Iterator[tuple[int, int, str]]:
        for found in _IMAGE.finditer(self.mask):
            if not found["ticks"]:
                yield *found.span(), f"_picture({self.value(*found.span(found.lastgroup or 0))})"

    def value(self, start: int, end: int) -> str:
        """An expression for a stretch of text and `{{ }}` tags."""
        terms = []
        while start < end:
            if start in self.outputs:
                start, expression = self.outputs[start]
                terms.append(f"({expression})")
            else:
                stop = self.mask.find(_OUTPUT, start, end)
                stop = end if stop < 0 else stop
                terms.append(ascii(self.text[start:stop]))
                start = stop
        return " ~ ".join(terms) or "''"
