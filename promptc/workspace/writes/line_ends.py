"""Gives edited text the BOM and line ends of the file that it replaces."""

from promptc.workspace.writes.line_diff import LineMatcher

_BOM = "\ufeff"


def styled_like(original: str, text: str) -> str:
    """`text` has LF line ends. Lines that stay keep their own line end, and new ones take a neighbour's."""
    bom = _BOM if original.startswith(_BOM) else ""
    crlf = original.count("\r\n")
    if crlf in (0, original.count("\n")):
        return bom + (text.replace("\n", "\r\n") if crlf else text)
    *old, _ = original.removeprefix(_BOM).split("\n")
    *new, tail = text.split("\n")
    ends = ["\r\n" if line.endswith("\r") else "\n" for line in old]
    matcher = LineMatcher([line.removesuffix("\r") for line in old], new)
    lines = []
    for _, old_start, old_end, start, end in matcher.get_opcodes():
        last = max(old_end - 1, 0)
        lines += [line + ends[min(old_start + offset, last)] for offset, line in enumerate(new[start:end])]
    return bom + "".join(lines) + tail
