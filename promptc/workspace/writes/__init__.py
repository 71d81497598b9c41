"""Writes files all or none, and undoes them. Only what a command really needs is imported."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from promptc.workspace.root import Workspace

STATE = ".promptc/writes"
PENDING = f"{STATE}/pending"
"""The journal of a transaction that has not ended."""
LAST = f"{STATE}/last"
"""The journal that `undo` reverses."""


def recover(workspace: "Workspace") -> str | None:
    """Finishes or rolls back the writes of a process that was killed, and says which. None if there were none."""
    import os

    if not os.path.lexists(workspace.root / PENDING):
        return None
    from promptc.workspace.writes.recovery import recover_pending

    return recover_pending(workspace)


def undo(workspace: "Workspace") -> list[str]:
    """Puts back what the last applied run changed, and returns the paths."""
    from promptc.workspace.writes.transaction import undo_last

    return undo_last(workspace)
