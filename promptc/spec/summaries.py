"""What lists and pickers show of each spec."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from promptc.errors import Fault, InputError
from promptc.spec.library import Library, built_in_paths


@dataclass(frozen=True)
class Summary:
    id: str
    kind: str
    """`spec`, `system` or `tool`."""
    path: str
    built_in: bool
    title: str = ""
    description: str = ""
    group: str = ""
    faulty: bool = False


def summaries(library: Library, kinds: Collection[str] = ("spec",)) -> list[Summary]:
    """The workspace's specs by group, then the built-in ones that they do not replace."""
    entries = [(name, path, False) for name, paths in library.own_paths.items() for path in paths]
    entries += [(name, path, True) for name, path in built_in_paths().items() if name not in library.own_paths]
    found = [_summary(library, *entry) for entry in entries if _kind(entry[0]) in kinds]
    return sorted(found, key=lambda summary: (summary.built_in, summary.group, summary.id))


def _kind(name: str) -> str:
    if name == "system" or name.startswith("system."):
        return "system"
    folder = built_in_paths()[name].parent.name if name in built_in_paths() else ""
    return "system" if folder == "evals" else "tool" if folder in ("tools", "agents") else "spec"


def _summary(library: Library, name: str, path: Path, built_in: bool) -> Summary:
    known = name, _kind(name), library.name(path), built_in
    faults: list[Fault] = []
    try:
        spec = library.read(path, faults)
    except InputError:
        return Summary(*known, faulty=True)
    return Summary(*known, spec.title, spec.task.description, spec.group, bool(faults))
