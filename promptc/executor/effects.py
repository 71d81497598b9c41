"""The edits that tasks propose during a run, checked together at its end."""

import posixpath
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from promptc.errors import InputError, RefusedError
from promptc.plan import SeenFile
from promptc.workspace import Workspace

if TYPE_CHECKING:
    from promptc.answers.proposals import ProposedEdit
    from promptc.executor.edits import Edit, Write


@dataclass(frozen=True)
class Effect:
    edit: "ProposedEdit | Write"
    limits: tuple[tuple[str, ...], ...]
    """The `edits` of each task around it, the innermost last."""
    file_schemas: Mapping[str, Mapping[str, Any]] | None
    seen: Mapping[str, SeenFile]
    """What the task that proposed it saw itself."""


def checked_edits(
    effects: Sequence[Effect], seen: Mapping[str, SeenFile], workspace: Workspace, spec: Path | None
) -> tuple["Edit", ...]:
    """`seen` is what any task of the run saw. `spec` is the file being run, whose name may not show that it is one."""
    if not effects:
        return ()
    from promptc.executor.edit_rules import target_path
    from promptc.executor.edits import Write, plan_edits

    basis = dict(seen)
    own: dict[str, SeenFile] = {}
    groups: dict[tuple[str, ...] | None, list[Effect]] = {}
    for effect in effects:
        try:
            for globs in effect.limits[:-1]:
                target_path(effect.edit.path, workspace, globs)
            if not effect.limits and _leads_to(effect.edit.path, spec, workspace):
                raise RefusedError(f"{effect.edit.path}: a spec is not edited", hint="to allow it, list it in 'edits'")
        except InputError as error:
            raise RefusedError(error.faults) from None
        path = posixpath.normpath(effect.edit.path)
        file = effect.seen.get(path)
        if file is None and path in seen and not isinstance(effect.edit, Write):
            # That another model saw the file does not let this one rewrite it.
            file = replace(seen[path], whole=False)
        if file and (path not in own or not file.whole):
            own[path] = file
        groups.setdefault(effect.limits[-1] if effect.limits else None, []).append(effect)
    edits: dict[str, Edit] = {}
    for allowed, group in groups.items():
        schemas = [effect.file_schemas for effect in group if effect.file_schemas is not None]
        for edit in plan_edits(
            [effect.edit for effect in group if not isinstance(effect.edit, Write)],
            [effect.edit for effect in group if isinstance(effect.edit, Write)],
            workspace=workspace,
            seen=basis | own,
            allowed=allowed,
            file_schemas={glob: schema for one in schemas for glob, schema in one.items()} if schemas else None,
        ):
            if edits.setdefault(edit.path, edit) is not edit:
                raise RefusedError(f"{edit.path}: two tasks change it")
    return tuple(edits.values())


def _leads_to(path: str, file: Path | None, workspace: Workspace) -> bool:
    try:
        return workspace.resolve(path) == file
    except InputError:
        # It is reported with the faults of the other edits.
        return False
