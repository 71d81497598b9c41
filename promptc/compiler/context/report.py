"""What a layout tells the plan and the user: blocks, cuts, files seen, and notes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from promptc.compiler.context.fences import Fence, Shown
from promptc.compiler.context.sections import Filled, Section
from promptc.plan import BlockUse, Cut, Screened, SeenFile
from promptc.request import Message
from promptc.workspace import File

_NAMED = 8


@dataclass(frozen=True)
class Layout:
    messages: list[Message]
    blocks: tuple[BlockUse, ...] = ()
    cuts: tuple[Cut, ...] = ()
    seen: tuple[SeenFile, ...] = ()
    screened: tuple[Screened, ...] = ()
    notes: tuple[str, ...] = ()
    """Lines for stderr."""


def report(
    messages: list[Message], sections: Sequence[Section], fills: Sequence[Filled | None], ceiling_name: str
) -> Layout:
    blocks, screened = [], []
    cuts: list[Cut] = []
    notes: list[str] = []
    seen: dict[str, SeenFile] = {}
    for section, filled in zip(sections, fills, strict=True):
        block, shown = section.block, filled.shown if filled else {}
        if not block.entries:
            continue
        text = "".join(piece for piece in section.pieces(filled) if isinstance(piece, str))
        blocks.append(BlockUse(block.name, text, block.options.flex))
        if (check := block.options.detect_prompt_injection) and text:
            screened.append(Screened(block.name, text, required=check != "available"))
        own = [Cut(block.name, None, "slice", text.count("\n"))] if block.sliced else []
        for at, fence in enumerate(section.fences):
            own += _cuts(block.name, fence, shown.get(at))
            for file in _seen(fence, shown.get(at)):
                known = seen.get(file.path, file)
                seen[file.path] = SeenFile(file.path, known.sha256 or file.sha256, known.whole or file.whole)
            if at in shown:
                notes += _redactions(fence)
        cuts += own
        notes += _cut_notes(block.name, own, ceiling_name)
    return Layout(
        messages, tuple(blocks), tuple(cuts), tuple(seen.values()), tuple(screened), tuple(dict.fromkeys(notes))
    )


def _cuts(block: str, fence: Fence, shown: Shown | None) -> Iterator[Cut]:
    path = fence.entry.file.path if fence.entry.file else None
    if shown is None:
        yield Cut(block, path, "flex", 0, left_out=True)
        return
    if fence.body.sliced:
        yield Cut(block, path, "slice", shown.lines)
    if shown.cut:
        yield Cut(block, path, shown.cut, shown.lines)


def _seen(fence: Fence, shown: Shown | None) -> Iterator[SeenFile]:
    entry = fence.entry
    for file in _files(fence):
        # A file that was left out is not read just for its hash.
        digest = file.sha256 if shown or file.was_read else None
        uncut = shown is not None and entry.text is None and not shown.cut and not fence.body.sliced
        yield SeenFile(file.path, digest, uncut and file.exact)


def _files(fence: Fence) -> tuple[File, ...]:
    entry = fence.entry
    return (entry.file, *entry.sources) if entry.file else entry.sources


def _redactions(fence: Fence) -> Iterator[str]:
    entry = fence.entry
    for file in _files(fence):
        lines: Sequence[int] = file.redactions
        if entry.where.startswith("lines"):
            last = entry.line + (entry.text or "").count("\n", 0, -1)
            lines = [line for line in lines if entry.line <= line <= last]
        yield from (f"{file.path}:{line}: a credential was redacted" for line in lines[:_NAMED])
        if len(lines) > _NAMED:
            yield f"{file.path}: credentials were redacted on {len(lines) - _NAMED:,} more lines"


def _cut_notes(block: str, cuts: Sequence[Cut], ceiling_name: str) -> Iterator[str]:
    causes = {"flex": f"cut to fit {ceiling_name}", "maxTokens": "cut to maxTokens", "slice": "sliced"}
    groups: dict[str, list[str]] = {}
    for cut in cuts:
        name = cut.path or "its text"
        if cut.left_out:
            groups.setdefault(f"left out to fit {ceiling_name}", []).append(name)
        else:
            lines = f"{cut.kept_lines:,} line{'s' * (cut.kept_lines != 1)}"
            groups.setdefault(causes[cut.reason], []).append(f"{name} ({lines} kept)")
    for cause, names in groups.items():
        more = f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else ""
        yield f"{block}: {cause}: {', '.join(names[:_NAMED])}{more}"
