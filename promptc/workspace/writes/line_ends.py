"""Gives edited text the BOM and line ends of the file that it replaces."""

from difflib import SequenceMatcher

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
    lines = []
    for _, old_start, old_end, start, end in line_changes([line.removesuffix("\r") for line in old], new):
        last = max(old_end - 1, 0)
        lines += [line + ends[min(old_start + offset, last)] for offset, line in enumerate(new[start:end])]
    return bom + "".join(lines) + tail


def line_changes(old: list[str], new: list[str]) -> list[tuple[str, int, int, int, int]]:
    """difflib's opcodes, with the equal start and end set aside first: it is slow on, and misled by, repeated lines."""
    shared = min(len(old), len(new))
    head = next((index for index in range(shared) if old[index] != new[index]), shared)
    tail = next((index for index in range(shared - head) if old[-1 - index] != new[-1 - index]), shared - head)
    old_end, new_end = len(old) - tail, len(new) - tail
    middle = SequenceMatcher(None, old[head:old_end], new[head:new_end]).get_opcodes()
    return [
        ("equal", 0, head, 0, head),
        *((tag, head + a, head + b, head + c, head + d) for tag, a, b, c, d in middle),
        ("equal", old_end, len(old), new_end, len(new)),
    ]
