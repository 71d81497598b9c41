"""From proposed edits to checked ones, and from those to files."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from promptc.answers.patching import Splice, edited_text, spliced
from promptc.answers.proposals import ProposedEdit
from promptc.errors import Fault, InputError, RefusedError
from promptc.executor.edit_checks import failed_checks
from promptc.executor.edit_rules import check_content, check_schemas, clashes, current_text, target_path
from promptc.plan import SeenFile
from promptc.workspace import File, Match, Workspace
from promptc.workspace.secrets import redact
from promptc.workspace.text import normalize
from promptc.workspace.writes.disk import digest
from promptc.workspace.writes.line_diff import unified_hunks
from promptc.workspace.writes.line_ends import styled_like

_LINE = re.compile(r"[^\n]*\n|[^\n]+")


@dataclass(frozen=True)
class Write:
    """What a spec's own `write` asks for: the whole file, or the text of one match in it."""

    path: str
    text: str
    match: Match | None = None
    check: tuple[str, ...] = ()


@dataclass(frozen=True)
class Edit:
    """The change to one file. `before` and `after` are its exact text, with BOM and line ends."""

    path: str
    before: str | None
    after: str
    applied: bool = False
    checks: tuple[tuple[str, ...], ...] = ()

    def diff(self) -> str:
        """A unified diff with LF line ends."""
        old, new = (_LINE.findall(normalize(text or "")) for text in (self.before, self.after))
        header = f"--- {'/dev/null' if self.before is None else 'a/' + self.path}\n+++ b/{self.path}\n"
        lines = unified_hunks(old, new)
        return header + "".join(
            line if line[-1] == "\n" else f"{line}\n\\ No newline at end of file\n" for line in lines
        )

    def redacted(self) -> "Edit":
        """The edit as it may be shown in a log, or to another program."""
        table = File(self.path, None).is_table
        before, after = (
            text and redact(text, normalize(text) if table else "")[0] for text in (self.before, self.after)
        )
        return replace(self, before=before, after=after or "")

    def to_json(self) -> dict[str, Any]:
        """Holds nothing of the old file, where the model may have been kept from a credential."""
        return {"path": self.path, "applied": self.applied, "created": self.before is None}


class CheckFailedError(RefusedError):
    """Some files failed their check and were rolled back."""

    edits: tuple[Edit, ...] = ()
    """Every edit, with `applied` true for those that stayed."""


def plan_edits(
    proposed: Sequence[ProposedEdit],
    writes: Sequence[Write],
    *,
    workspace: Workspace,
    seen: Mapping[str, SeenFile],
    allowed: Sequence[str] | None,
    file_schemas: Mapping[str, Mapping[str, Any]] | None,
) -> tuple[Edit, ...]:
    """One edit for each file that would change. Writes nothing. Raises RefusedError with every fault."""
    faults: list[Fault] = []
    by_file: dict[str, list[ProposedEdit | Write]] = {}
    targets: dict[str, str] = {}
    requests: list[ProposedEdit | Write] = [*proposed, *writes]
    for request in requests:
        try:
            if request.path not in targets:
                targets[request.path] = target_path(request.path, workspace, allowed)
            by_file.setdefault(targets[request.path], []).append(request)
        except (InputError, RefusedError) as error:
            faults += error.faults
    edits = []
    for path, requests in by_file.items():
        try:
            shown = seen.get(path) or seen.get(workspace.relative(requests[0].path))
            named = allowed is not None and path in (glob.removeprefix("./") for glob in allowed)
            edit = _edit(path, current_text(path, workspace), requests, shown, named)
            if edit.after != edit.before:
                check_schemas(path, normalize(edit.after), file_schemas)
                edits.append(edit)
        except RefusedError as error:
            faults += error.faults
    if faults := faults + clashes([edit.path for edit in edits if edit.before is None]):
        raise RefusedError(faults)
    return tuple(edits)


def apply_edits(edits: Sequence[Edit], workspace: Workspace, on_note: Callable[[str], None]) -> tuple[Edit, ...]:
    """Writes all of the edits or none, then takes back each file whose check fails and raises CheckFailedError."""
    if not edits:
        return ()
    from promptc.workspace.writes.transaction import Change, write_files

    failures: dict[str, Fault] = {}

    def rejected() -> dict[str, Fault]:
        failures.update(failed_checks({edit.path: edit.checks for edit in edits}, workspace, on_note))
        return failures

    changes = [Change(edit.path, _digest(edit.before), edit.after.encode()) for edit in edits]
    write_files(workspace, changes, on_note, rejected)
    outcome = tuple(replace(edit, applied=edit.path not in failures) for edit in edits)
    for edit in outcome:
        if edit.applied:
            on_note(f"{'created' if edit.before is None else 'changed'} {edit.path}")
    if failures:
        error = CheckFailedError(failures.values())
        error.edits = outcome
        raise error
    return outcome


def _edit(
    path: str, original: str | None, requests: Sequence[ProposedEdit | Write], shown: SeenFile | None, named: bool
) -> Edit:
    writes = [each for each in requests if isinstance(each, Write)]
    proposed = [replace(each, path=path) for each in requests if isinstance(each, ProposedEdit)]
    read_as = {shown.sha256 if shown else None, *(file.sha256 for file in {w.match.file for w in writes if w.match})}
    if read_as - {None, _digest(original)}:
        raise RefusedError(f"{path}: changed since it was read")
    if writes and proposed:
        raise RefusedError(f"{path}: both the answer and the spec's 'write' change it")
    before = None if original is None else normalize(original)
    after = _written(path, before, writes) if writes else _answered(path, before, proposed)
    if original is not None and after == before:
        return Edit(path, original, original)
    whole = any(each.form == "whole" for each in proposed) or any(each.match is None for each in writes)
    if whole and before and shown and not shown.whole:
        hint = "show it uncut, or add system.diff so that the answer changes only a part"
        raise RefusedError(f"{path}: cannot be replaced whole, as the model saw only part of it", hint=hint)
    if whole and before and proposed and not shown and not named:
        hint = "give it as an input, or list its exact path in the spec's 'edits'"
        raise RefusedError(f"{path}: cannot be replaced whole, as it exists and the model never saw it", hint=hint)
    check_content(path, before or "", after)
    checks = tuple(dict.fromkeys(each.check for each in writes if each.check))
    return Edit(path, original, styled_like(original or "", after), checks=checks)


def _answered(path: str, before: str | None, proposed: Sequence[ProposedEdit]) -> str:
    proposed = list(dict.fromkeys(proposed))
    if any(each.form == "whole" for each in proposed[1:]):
        raise RefusedError(f"{path}: the answer gives more than one version of it")
    text = before
    for each in proposed:
        text = edited_text(each, text)
    return text or ""


def _written(path: str, before: str | None, writes: Sequence[Write]) -> str:
    if any(each.match and not each.match.exact for each in writes):
        raise RefusedError(f"{path}: a match holds redacted or converted text, so it cannot be replaced")
    splices = {
        Splice(each.match.start, each.match.end, each.text.replace("\r\n", "\n")) for each in writes if each.match
    }
    wholes = {each.text if before is None else normalize(each.text) for each in writes if not each.match}
    if len(wholes) == 1 and not splices:
        return wholes.pop()
    if wholes or (after := spliced(before or "", splices)) is None:
        raise RefusedError(f"{path}: two writes overlap")
    return after


def _digest(text: str | None) -> str | None:
    return None if text is None else digest(text.encode())
