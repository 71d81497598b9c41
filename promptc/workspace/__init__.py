"""The only code that touches users' files: globs, readers, git and safe writes."""

from promptc.workspace.file import File, Page
from promptc.workspace.grep import Match
from promptc.workspace.patterns import matches
from promptc.workspace.root import Workspace

__all__ = ["File", "Match", "Page", "Workspace", "matches"]
