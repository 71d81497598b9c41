"""The functions that templates can call."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from jinja2 import Undefined
from jinja2.defaults import DEFAULT_NAMESPACE
from jinja2.sandbox import safe_range

from promptc.compiler.git_functions import TemplateGit
from promptc.compiler.media import image_part
from promptc.compiler.pieces import Group, Role, Structure
from promptc.compiler.results import EachResult, Placeholder, Skip, StepResult
from promptc.compiler.sandbox import awaiting, note_read
from promptc.compiler.state import CURRENT
from promptc.compiler.structure import ROLES
from promptc.spec.analysis import JINJA_FUNCTIONS
from promptc.workspace import File, Match, Page

_LARGEST_CHUNK = 16_000
_USUAL_WINDOW = 8192
_PLAIN_ROLES = {name: Role(name) for name in ROLES}
# Jinja's string literals read '\b' as a backspace and '\1' as a control character.
_REGEX_ESCAPES = {8: r"\b", **{number: f"\\{number}" for number in range(1, 8)}}


class _ReadFile(File):
    """What `read` gives: a file that prints as its text rather than its path."""

    def __str__(self) -> str:
        note_read(self)
        return self.content


def _role(role: Any, name: Any, before: str, after: str) -> Role | str:
    plain = _PLAIN_ROLES.get(str(role).lower())
    if plain is None:
        return f"{before}{role}{after}"
    return Role(plain.role, {"name": str(name)}) if name else plain


def _image(source: Any) -> Structure | str:
    if isinstance(source, Placeholder):
        return f"[image: {source}]"
    if isinstance(source, list | tuple | Iterator):
        return Group(tuple(map(_image, source)))
    return image_part(source, CURRENT.get())


def _block_value(value: Any, as_data: bool) -> Any:
    rendering = CURRENT.get()
    rendering.require_text(value)
    if isinstance(value, Undefined | Placeholder):
        return str(value)
    if isinstance(value, StepResult):
        return value.data if as_data and value.data is not None else value.text
    if isinstance(value, EachResult):
        return [_block_value(result, as_data) for result in value if not result.skipped]
    if isinstance(value, list | tuple | Iterator):
        return [_block_value(item, as_data) for item in value]
    if isinstance(value, dict):
        return {key: _block_value(item, as_data) for key, item in value.items()}
    if isinstance(getattr(value, "file", value), File):
        rendering.has_files = True
    return value


def _def(name: str, value: Any, **options: Any) -> Structure:
    from promptc.compiler.context.blocks import define

    return define(str(name) if isinstance(name, Placeholder) else name, _block_value(value, False), **options)


def _def_data(name: str, data: Any, **options: Any) -> Structure:
    from promptc.compiler.context.blocks import define_data

    return define_data(name, _block_value(data, True), **options)


def read(path: str | File, linkedFrom: File | Match | None = None) -> File | None:
    if linkedFrom is None:
        return _read(path)
    from promptc.compiler.prose import follow_link

    file = follow_link(str(path), linkedFrom.path, CURRENT.get().scope.project.workspace)
    return file and _read(file)


def _read(path: str | File) -> File:
    file = path if isinstance(path, File) else CURRENT.get().scope.project.workspace.read(str(path))
    return _ReadFile(file.path, file.location, file.redact) if file.location else file


def glob(*patterns: str | list[str]) -> list[File]:
    rendering = CURRENT.get()
    listed = [one for pattern in patterns for one in ([pattern] if isinstance(pattern, str) else pattern)]
    return rendering.scope.project.workspace.glob(listed, rendering.notes.append)


def grep(regex: str | list[str], pattern: Any = "**/*", prose: bool = False) -> list[Match]:
    from promptc.compiler.matches import Found, whole_words
    from promptc.workspace.grep import grep as grep_files

    expression = regex.translate(_REGEX_ESCAPES) if isinstance(regex, str) else whole_words(list(regex))
    matches = grep_files(expression, _files(pattern), CURRENT.get().notes.append)
    if prose:
        from promptc.compiler.prose import in_prose

        matches = list(in_prose(matches))
    return [Found(**vars(match)) for match in matches]


def definitions(pattern: Any = "**/*.py") -> list[Any]:
    from promptc.compiler.definitions import definitions_in

    sources = [file for file in _files(pattern) if file.suffix == ".py"]
    return [found for file in sources for found in definitions_in(file, CURRENT.get().notes.append)]


def _files(pattern: Any) -> list[File]:
    targets: list[Any] = [pattern] if isinstance(pattern, str | File) else list(pattern)
    return targets if all(isinstance(target, File) for target in targets) else glob(*targets)


def chunk(value: Any, tokens: int | None = None, repeat: str | None = None) -> Any:
    from promptc.compiler.context import chunks
    from promptc.models.aliases import resolve_model
    from promptc.models.catalog import model_info

    rendering = CURRENT.get()
    if tokens is None:
        scope, settings = rendering.scope, rendering.scope.project.settings
        window = model_info(resolve_model(scope.model, settings).model or scope.model, settings).context_window
        tokens = min((window or _USUAL_WINDOW) // 2, _LARGEST_CHUNK)
    pieces = chunks.chunk(_block_value(value, False), tokens, rendering.encoding)
    if repeat:
        heading, pattern = "", re.compile(rf"^{re.escape(repeat)}.*\n", re.MULTILINE)
        for index, piece in enumerate(pieces):
            heading = heading if index and piece.file is pieces[index - 1].file else ""
            if not piece.content.startswith(repeat):
                pieces[index] = replace(piece, content=heading + piece.content)
            heading = [heading, *pattern.findall(piece.content)][-1]
    return pieces


def skip(reason: object) -> Skip:
    skipped = Skip()
    skipped.reason = str(reason)
    CURRENT.get().notes.append(skipped.reason)
    return skipped


def pages(file: str | File | list[File]) -> list[Page]:
    return [page for one in (file if isinstance(file, list) else [file]) for page in _read(one).pages()]


GLOBALS: dict[str, Any] = {name: DEFAULT_NAMESPACE[name] for name in JINJA_FUNCTIONS} | {
    "range": safe_range,
    "git": TemplateGit(),
}
"""Names that a variable may replace."""

CALLS: dict[str, Any] = {
    "_role": _role,
    "_picture": _image,
    "_image": _image,
    "_def": _def,
    "_defData": _def_data,
    **{f"_{function.__name__}": awaiting(function) for function in (read, glob, grep, chunk, pages, definitions, skip)},
}
"""The functions, under the names that calls to them are rewritten to."""
