"""Tells a Markdown file's prose from its code, addresses and front matter, and follows its links."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import accumulate
from urllib.parse import unquote

from promptc.errors import InputError
from promptc.workspace import File, Match, Workspace

_FRONT_MATTER = re.compile(r"(---|\+\+\+)\n.*?\n\1$", re.DOTALL | re.MULTILINE)
_NOT_PROSE = re.compile(
    r"""\\.
    | (?<!`)(`++)(?:(?!\n\n).)+?(?<!`)\1(?!`)
    | <!--.*?--> | <(pre|code|script|style)\b.*?</\2> | </?[A-Za-z][^<>]*+>
    | (?<=\])\((?:<[^<>\n]*+>)?(?:[^\s()]|\([^\s()]*+\))*+ | (?<=\])\[[^\[\]\n]*+\] | ^\ {0,3}\[[^\[\]\n]++\]:\ *\S*
    | \b(?:[a-z]{2,12}://|www\.)[^\s<>)]++
    | \{\{[^{}]*+\}\} | \{%[^{}]*?%\} | ^(?:import|export)\ [^\n]*
    """,
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_REMOTE = re.compile(r"[A-Za-z][\w+.-]*:|//")


def in_prose(matches: Iterable[Match]) -> Iterator[Match]:
    for match in matches:
        marks = _marks(match.file.unredacted)
        if marks.find(1, match.start, max(match.end, match.start + 1)) < 0:
            yield match


@lru_cache(maxsize=1)
def _marks(text: str) -> bytearray:
    """1 for each character that is not prose."""
    from markdown_it import MarkdownIt

    marks = bytearray(len(text))
    starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    # The parser would count a lone CR as a line end.
    tokens = MarkdownIt("commonmark").disable("inline").parse(text.replace("\r", " "))
    blocks = [(starts[t.map[0]], starts[t.map[1]]) for t in tokens if t.map and t.type in ("fence", "code_block")]
    front = _FRONT_MATTER.match(text)
    position = front.end() if front else 0
    spans = [(0, position), *blocks]
    for start, end in (*blocks, (len(text), len(text))):
        spans += [found.span() for found in _NOT_PROSE.finditer(text, position, start)]
        position = max(position, end)
    for start, end in spans:
        marks[start:end] = b"\1" * len(marks[start:end])
    return marks


def follow_link(link: str, source: str, workspace: Workspace) -> File | None:
    """None for a link that is remote, or leads to no file that may be read."""
    link = link.strip().removeprefix("<").removesuffix(">")
    if _REMOTE.match(link):
        return None
    path = unquote(re.split("[?#]", link)[0])
    try:
        return workspace.read(path[1:] if path.startswith("/") else posixpath.join(posixpath.dirname(source), path))
    except InputError:
        return None
