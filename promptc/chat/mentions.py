"""`@file` in what a user types."""

import os
import re
from collections.abc import Callable

from promptc.compiler.scope import Project
from promptc.workspace.patterns import has_wildcard

_MENTION = re.compile(r'(?<![^\s(])@(?:"([^"\n]+)"|(\S+))')
_PUNCTUATION = ".,;:!?)'\""


def mentioned_files(text: str, project: Project, on_note: Callable[[str], None]) -> list[str]:
    """The files, folders and globs after an `@`. Any other word there, such as a decorator, is only text."""
    found = []
    for quoted, word in _MENTION.findall(text):
        names = [quoted] if quoted else [word.rstrip(_PUNCTUATION), word]
        if name := next((name for name in names if name and os.path.lexists(project.folder / name)), None):
            found.append(name)
        elif has_wildcard(names[0]) and "*" in names[0]:
            found.append(names[0])
        elif quoted or re.fullmatch(r"[\w./\\-]*[./\\][\w-]+", names[0]):
            on_note(f"there is no file {names[0]}, so it is sent as text")
    return list(dict.fromkeys(found))


def mention(path: str) -> str:
    return f'@"{path}"' if re.search(r"\s", path) else f"@{path}"
