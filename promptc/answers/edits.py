"""Finds the edits in an answer: whole files, unified diffs and search blocks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from promptc.answers.diffs import read_diff
from promptc.answers.fences import Fence, last_line, read_fences
from promptc.answers.labels import announced_path, bare_path, gives_range, read_info, read_label
from promptc.answers.proposals import ProposedEdit, UnreadableError
from promptc.answers.search_blocks import SEARCH_LINE, read_search_block, read_search_blocks
from promptc.errors import Fault, Position, RefusedError

__all__ = ["ProposedEdit", "near_edits", "read_edits"]

_MOST_FAULTS = 50
_DIFF_START = re.compile(r"\n*+(?:diff --git |--- .*\n\+\+\+ |@@[^@\n]*+@@.*+\n[-+ \n])")
_IN_PROSE = re.compile(
    r"^(?:(<{5,}+) ?SEARCH[ \t]*+$"
    r"|(?P<diff>--- .*+\n\+\+\+ .*+\n@@.*+(?:\n(?:\n++(?![-+] \S|---\n))?[-+ @\\].*+"
    r"|\n++(?:diff --git|index|new file) .*+)*+)"
    r"|(?P<stray>@@ -\d[^@\n]*+@@|[ \t]*+(?:<{5,}+ ?SEARCH|>{5,}+ ?REPLACE)[ \t]*+$)"
    r"|(?P<label>[#*`> ]*+(?:FILE|File)[: ].*+))",
    re.MULTILINE,
)
_HAS_BODY = re.compile(r"\s*+(?:<{5}|--- |diff --git |::)")
_PATH_THEN_SEARCH = re.compile(r"\n*+(?:(.*+)\n++)??(?=<{5,}+ ?SEARCH[ \t]*+\n)")


@dataclass(frozen=True)
class _Unread:
    offset: int
    message: str
    refuses: bool = True


def read_edits(text: str) -> list[ProposedEdit]:
    """The edits that an answer proposes, in order. Raises RefusedError for those that cannot be read."""
    text = text.replace("\r\n", "\n")
    found = list(_scan(text))
    unread = [each for each in found if isinstance(each, _Unread) and each.refuses]
    if unread:
        raise RefusedError(_faults(text, unread))
    return [each for each in found if isinstance(each, ProposedEdit)]


def near_edits(text: str) -> list[str]:
    """Warnings about blocks that may be meant as edits but may as well be quotations, and so are not written."""
    text = text.replace("\r\n", "\n")
    near = [each for each in _scan(text) if isinstance(each, _Unread) and not each.refuses]
    return [str(fault) for fault in _faults(text, near)]


def _faults(text: str, unread: list[_Unread]) -> Iterator[Fault]:
    line, offset = 1, 0
    for each in unread[:_MOST_FAULTS]:
        line, offset = line + text.count("\n", offset, each.offset), each.offset
        yield Fault(each.message, Position("answer", line))
    if len(unread) > _MOST_FAULTS:
        yield Fault(f"and {len(unread) - _MOST_FAULTS} more")


def _scan(text: str, unwrap: bool = True) -> Iterator[ProposedEdit | _Unread]:
    fences = read_fences(text)
    if unwrap and len(fences) == 1 and _wraps_answer(fences[0]):
        yield from _scan(fences[0].content, unwrap=False)
        return
    offset = 0
    patched: str | None = None
    for fence in fences:
        prose = text[offset : fence.start].rstrip()
        yield from _in_prose(prose.removesuffix(fence.label) if read_label(fence.label) else prose, offset)
        offset = fence.end
        try:
            edits = _in_fence(fence, None if fence.label else patched)
        except UnreadableError as error:
            yield _Unread(fence.start, str(error))
            continue
        patched = edits[-1].path if edits and edits[-1].form != "whole" else None
        yield from edits
        if not edits and (why := _resemblance(fence)):
            yield _Unread(fence.start, f"{why}, so it is not taken as an edit", refuses=False)
    yield from _in_prose(text[offset:], offset)


def _wraps_answer(fence: Fence) -> bool:
    """Whether the model put its whole answer, labels and all, into one fence."""
    first = fence.content.lstrip().partition("\n")[0]
    plain = fence.closed and not read_label(fence.label) and not read_info(fence.info)
    return plain and first.lstrip("*").startswith("FILE") and read_label(first) is not None


def _in_fence(fence: Fence, patched: str | None) -> list[ProposedEdit]:
    """The edits in one fence. `patched` is the file of a patch directly above, which an unlabelled one continues."""
    above, within = read_label(fence.label), read_info(fence.info)
    if above and within and above.path.removeprefix("./") != within.path.removeprefix("./"):
        raise UnreadableError(f"the label names {above.path} but its fence names {within.path}")
    label = above or within
    path = label.path if label else bare_path(fence.label) or patched
    searches = _PATH_THEN_SEARCH.match(fence.content)
    if searches and searches[1]:
        inner = read_label(searches[1])
        named = inner.path if inner else bare_path(searches[1])
        path, searches = (named, searches) if named and (not label or named == path) else (path, None)
    marked_diff = fence.language in ("diff", "patch", "udiff") or (label is not None and label.diff)
    is_diff = bool(_DIFF_START.match(fence.content)) or (marked_diff and (bool(label) or "\n@@" in fence.content))
    if not (label or searches or is_diff):
        if "SEARCH" in fence.content and SEARCH_LINE.search(fence.content):
            raise UnreadableError("the fence has text outside its SEARCH blocks")
        return []
    name = path or "an edit"
    if label and label.problem:
        raise UnreadableError(f"{name}: {label.problem}")
    if not fence.closed:
        raise UnreadableError(f"the fence for {name} is never closed, so its end may be missing")
    if searches:
        if path is None:
            raise UnreadableError("a SEARCH block has no 'FILE path:' line above it")
        return [ProposedEdit(path, "search", hunks=read_search_blocks(fence.content[searches.end() :]))]
    if label is None or (is_diff and not label.path.endswith((".diff", ".patch"))):
        return read_diff(fence.content, path)
    if label.partial or (within.partial if within else gives_range(fence.info)):
        raise UnreadableError(f"the fence for {name} gives a line range or an excerpt, not the whole file")
    if fence.ambiguous:
        raise UnreadableError(f"it is unclear which fence ends {name}: the outer one must be longer than any inside")
    return [ProposedEdit(label.path, "whole", fence.content)]


def _in_prose(prose: str, base: int) -> Iterator[ProposedEdit | _Unread]:
    """Search blocks and diffs that have no fence, and labels that have nothing under them."""
    offset = 0
    path: str | None = None
    while found := _IN_PROSE.search(prose, offset):
        if above := last_line(prose[offset : found.start()]):
            label = read_label(above)
            path = label.path if label else bare_path(above)
        offset = found.end()
        try:
            if found["label"]:
                label = read_label(found["label"].partition(" ```")[0])
                path = label.path if label else None
                if label and not label.problem and not _HAS_BODY.match(prose, offset):
                    # In a review, "File a.py:" is just as likely to head a list of remarks.
                    message = f"the label for {label.path} has no fence directly under it"
                    yield _Unread(base + found.start(), message, refuses="FILE" in found["label"])
            elif found["stray"]:
                raise UnreadableError("part of a diff or SEARCH block stands outside any edit")
            elif found["diff"]:
                if prose[offset + 1 : offset + 2].strip():
                    raise UnreadableError("a diff with no fence runs into other text, so its end is unclear")
                yield from read_diff(found["diff"], path)
            else:
                offset = len(prose)
                hunk, offset = read_search_block(prose, found)
                if path is None:
                    raise UnreadableError("a SEARCH block has no 'FILE path:' line above it")
                yield ProposedEdit(path, "search", hunks=(hunk,))
        except UnreadableError as error:
            yield _Unread(base + found.start(), str(error))


def _resemblance(fence: Fence) -> str:
    if path := bare_path(fence.label) or announced_path(fence.label) or bare_path(fence.info.partition(":")[2]):
        return f"the block for {path} has no 'FILE path:' line"
    if fence.language == "diff":
        return "the diff names no file"
    if re.fullmatch(r"[#*` ]*+FILE [^.,]{1,80}:[*` ]*+", fence.label):
        return f"'{fence.label}' names no clear path"
    if inner := read_label(fence.content[:600].partition("\n")[0].lstrip("/<!;")):
        return f"the label for {inner.path} is inside its fence"
    return ""
