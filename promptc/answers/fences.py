"""The fenced blocks of an answer, found in one pass."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from promptc.answers.labels import read_info, read_label

# A leading literal lets the regex engine skip from line to line.
_MARK = re.compile(r"\n([ \t]*+)(`{3,}+(?=[^`\n]*+$)|~{3,}+|<{5,}+(?= ?SEARCH)|>{5,}+(?= ?REPLACE))(.*)", re.MULTILINE)
_MARKDOWN = ("md", "markdown", "mdx", "qmd", "rmd", "prompty")


@dataclass(frozen=True)
class Fence:
    language: str
    label: str
    """The nearest line of prose above the fence, as written."""
    content: str
    info: str = ""
    closed: bool = True
    ambiguous: bool = False
    """Fences of its own length follow, and nothing tells whether they are inside it."""
    start: int = 0
    end: int = 0
    """Offsets of the whole block in the answer, with its line ends as LF."""

    def to_json(self) -> dict[str, str]:
        return {"language": self.language, "label": self.label, "content": self.content}


class _Mark(NamedTuple):
    """A fence line, or the first or last line of a search block."""

    start: int
    end: int
    indent: int
    run: str
    info: str


def read_fences(text: str) -> list[Fence]:
    """Every outermost fenced block, in order. One that is never closed runs to the end of the text."""
    text = text.replace("\r\n", "\n")
    marks = [
        _Mark(found.start(), found.end(), len(found[1]), found[2], found[3].strip())
        for found in _MARK.finditer("\n" + text)
    ]
    partners = _search_block_ends(marks)
    fences: list[Fence] = []
    index = prose_start = 0
    while index < len(marks):
        opener = marks[index]
        if opener.run[0] in "<>":
            index = partners.get(index, index) + 1
            continue
        label = last_line(text[prose_start : opener.start])
        language = re.split(r"[\s:{]", opener.info, maxsplit=1)[0].lower()
        language = "" if "=" in language else language
        index, ambiguous = _closer(text, marks, partners, index, language, label)
        closed = index < len(marks)
        content = text[opener.end : marks[index].start if closed else None]
        if opener.indent:
            content = _dedent(content, opener.indent)
        prose_start = marks[index].end if closed else len(text)
        fences.append(Fence(language, label, content, opener.info, closed, ambiguous, opener.start, prose_start))
        index += 1
    return fences


def last_line(prose: str) -> str:
    return prose.rstrip().rpartition("\n")[2].strip()


def _search_block_ends(marks: list[_Mark]) -> dict[int, int]:
    """From each SEARCH line to its REPLACE line. Fence lines between the two are only text."""
    ends: dict[int, int] = {}
    opened: dict[int, int] = {}
    for index, mark in enumerate(marks):
        if mark.run[0] == "<":
            opened[len(mark.run)] = index
        elif mark.run[0] == ">" and len(mark.run) in opened:
            ends[opened.pop(len(mark.run))] = index
    return ends


def _closer(
    text: str, marks: list[_Mark], partners: dict[int, int], index: int, language: str, label: str
) -> tuple[int, bool]:
    """The index of the mark that closes the fence at `index`, and whether that is in doubt."""
    opener = marks[index]
    named = read_label(label) or read_info(opener.info)
    markdown = language in _MARKDOWN or (named is not None and named.path.rpartition(".")[2].lower() in _MARKDOWN)

    def can_close(mark: _Mark) -> bool:
        return mark.run.startswith(opener.run) and mark.indent <= opener.indent

    inner: list[str] = []
    quotes = 0
    previous = opener
    index += 1
    while index < len(marks):
        mark = marks[index]
        if index in partners and previous is marks[index - 1] and not text[previous.end : mark.start].strip():
            index = partners[index]
            previous = marks[index]
        elif can_close(mark):
            above, previous = text[previous.end : mark.start], mark
            quotes += above.count('"""') if language in ("py", "python") else 0
            if inner and len(mark.run) < len(inner[-1]):
                pass
            elif mark.info:
                inner.append(mark.run)
            elif inner:
                inner.pop()
            else:
                ahead = marks[index + 1 : index + 3]
                if not (named or markdown) or not ahead or ahead[0].info or not can_close(ahead[0]):
                    return index, False
                below = text[mark.end : ahead[0].start]
                paired = len(ahead) == 2 and not ahead[1].info
                opens = _opens_inner(above, below, markdown, in_string=quotes % 2 == 1, paired=paired)
                if not opens:
                    return index, opens is None
                inner.append(mark.run)
        index += 1
    return index, False


def _opens_inner(above: str, below: str, markdown: bool, in_string: bool, paired: bool) -> bool | None:
    """Whether a bare fence starts a block inside the file, by the text on each side. None when the signs conflict.

    Prose leads into a block with a colon, a heading or a blank line, while code sits tight against its fences.
    `paired` says that the next fence has one after it, so that it could start a block of the answer's own.
    """
    if not below.strip() or read_label(last_line(below)):
        return False
    tight = not below.startswith("\n") and not below.endswith((":\n", "\n\n"))
    sentence = below.endswith(".\n") and below[-3:-2].isalpha()
    if in_string or (markdown and tight and not sentence):
        return True
    led_into = above.endswith((":\n", "\n\n")) or last_line(above).startswith("#")
    spaced = below.startswith("\n") and below.endswith("\n\n")
    if not paired or read_label(last_line(above)):
        return None
    doubtful = (tight or (led_into and not spaced)) if markdown else (tight and (led_into or not sentence))
    return None if doubtful else False


def _dedent(content: str, indent: int) -> str:
    """Removes the indent of a fence in a list, unless the model did not indent the content too."""
    if re.search(rf"^[ \t]{{0,{indent - 1}}}\S", content, re.MULTILINE):
        return content
    return re.sub(rf"(?m)^[ \t]{{1,{indent}}}", "", content)


def fenced(text: str, info: str) -> str:
    """The text in a fence that is longer than any inside it, with no line end after it."""
    ticks = "`" * (max(map(len, re.findall("```+", text)), default=2) + 1)
    end = "\n" if text and text[-1] != "\n" else ""
    return f"{ticks}{info}\n{text}{end}{ticks}"
