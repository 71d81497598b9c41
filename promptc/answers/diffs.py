"""Reads unified diffs. Line numbers are not trusted: a hunk is placed by its text."""

import re

from promptc.answers.proposals import Hunk, ProposedEdit, UnreadableError

_NO_FILE = "/dev/null"
_GIT_HEADER = ("diff ", "index ", "new file mode 100644")
_NOT_TEXT = ("rename ", "copy ", "deleted file", "old mode", "new mode", "Binary files", "GIT binary")
_REMARK = re.compile(r" \((?:original|modified|updated|old|new|before|after)\)$", re.IGNORECASE)
_COUNTS = re.compile(r"@@ -\d{1,9}(?:,(\d{1,9}))? \+\d{1,9}(?:,(\d{1,9}))? @@")


def read_diff(text: str, labelled: str | None) -> list[ProposedEdit]:
    """One edit for each file in the diff. `labelled` is the file for a diff that names none."""
    lines = text.strip("\n").split("\n")
    files: list[tuple[str | None, bool, list[list[str]]]] = []
    in_hunk = False
    index = 0
    while index < len(lines):
        line = lines[index]
        if _is_file_header(lines, index):
            old, new = _header_path(line), _header_path(lines[index + 1])
            files.append((_target(old, new, labelled), old == _NO_FILE, [[]]))
            index += 1
            in_hunk = True
        elif line.startswith("diff --git "):
            in_hunk = False
        elif not in_hunk and line.startswith(_NOT_TEXT):
            raise UnreadableError("a diff can only change text: it cannot delete or rename a file, or set its mode")
        elif in_hunk or not line.startswith((*_GIT_HEADER, "new file mode")):
            if not files:
                files.append((labelled, False, [[]]))
            in_hunk = True
            if line.startswith("@@"):
                counted = _counted_body(lines, index)
                files[-1][2].append(counted)
                index += len(counted)
            else:
                files[-1][2][-1].append(line)
        index += 1
    if not files:
        raise UnreadableError("the diff has no hunk")
    return [_edit(*file) for file in files]


def _is_file_header(lines: list[str], index: int) -> bool:
    return lines[index].startswith("--- ") and index + 1 < len(lines) and lines[index + 1].startswith("+++ ")


def _counted_body(lines: list[str], index: int) -> list[str]:
    """The hunk's lines if its header counts them rightly, since then a removed `-- x` cannot pass for a header."""
    counts = _COUNTS.match(lines[index])
    if not counts:
        return []
    old, new = (int(count or 1) for count in counts.groups())
    end = index + 1
    while (old > 0 or new > 0) and end < len(lines) and lines[end][:1] in " +-\\":
        sign = lines[end][:1] or " "
        old -= sign in " -"
        new -= sign in " +"
        end += 1
    # Counts that are too large can swallow the next file's header, which then sits right above a hunk.
    swallowed = end - 2 > index and _is_file_header(lines, end - 2) and _names_one_file(*lines[end - 2 : end])
    split = end - 1 > index and _is_file_header(lines, end - 1)
    return lines[index + 1 : end] if old == new == 0 and not swallowed and not split else []


def _names_one_file(old_line: str, new_line: str) -> bool:
    old, new = _header_path(old_line), _header_path(new_line)
    return _NO_FILE in (old, new) or old.removeprefix("a/") == new.removeprefix("b/")


def _header_path(line: str) -> str:
    path = _REMARK.sub("", line[4:].partition("\t")[0].strip())
    if not (path.startswith('"') and path.endswith('"')):
        return path
    try:
        # Git writes the UTF-8 bytes of an unusual name as C escapes.
        return path[1:-1].encode().decode("unicode_escape").encode("latin-1").decode()
    except UnicodeError:
        raise UnreadableError(f"the quoted path {path} cannot be read") from None


def _target(old: str, new: str, labelled: str | None) -> str:
    if new == _NO_FILE:
        raise UnreadableError(f"an answer cannot delete a file ({old.removeprefix('a/')})")
    if old == new:
        return new
    path = new.removeprefix("b/")
    if old in (_NO_FILE, f"{path}.orig") or old.removeprefix("a/") == path:
        return path
    if labelled and path.endswith(labelled) and old.endswith(labelled):
        return labelled
    raise UnreadableError(f"an answer cannot rename a file ({old} to {new})")


def _edit(path: str | None, creates: bool, bodies: list[list[str]]) -> ProposedEdit:
    if path is None:
        raise UnreadableError("the diff names no file")
    hunks = tuple(_hunk(body) for body in bodies if any(line.startswith(("+", "-")) for line in body))
    if not hunks:
        raise UnreadableError(f"the diff for {path} adds and removes no line")
    return ProposedEdit(path, "diff", hunks=hunks, creates=creates)


def _hunk(body: list[str]) -> Hunk:
    while not body[-1]:
        body.pop()
    old: list[str] = []
    new: list[str] = []
    final_newline = None
    sign = " "
    for line in body:
        if line.startswith("\\ "):
            final_newline = sign == "-" and final_newline is None
            continue
        # Models drop the space before a context line. That is safe to allow, as context must match the file.
        sign, text = (line[0], line[1:]) if line.startswith((" ", "+", "-")) else (" ", line)
        if sign != "+":
            old.append(text + "\n")
        if sign != "-":
            new.append(text + "\n")
    return Hunk("".join(old), "".join(new), final_newline)
