"""The functions that templates can call."""

from collections.abc import Callable, Iterator
from functools import wraps
from typing import TYPE_CHECKING, Any, ClassVar

from jinja2 import Undefined
from jinja2.defaults import DEFAULT_NAMESPACE
from jinja2.sandbox import safe_range

from promptc.compiler.media import image_part
from promptc.compiler.pieces import Group, Role, Structure
from promptc.compiler.results import EachResult, Placeholder, StepResult
from promptc.compiler.sandbox import note_read
from promptc.compiler.state import CURRENT
from promptc.compiler.structure import ROLES
from promptc.errors import InputError
from promptc.spec.analysis import JINJA_FUNCTIONS
from promptc.workspace import File, Match, Page

if TYPE_CHECKING:
    from promptc.workspace.git import Git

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

    return define(name, _block_value(value, False), **options)


def _def_data(name: str, data: Any, **options: Any) -> Structure:
    from promptc.compiler.context.blocks import define_data

    return define_data(name, _block_value(data, True), **options)


def _awaiting(function: Callable[..., Any]) -> Callable[..., Any]:
    """Passes a placeholder on, since nothing can be looked up by a value that is not known yet."""

    @wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Any:
        for value in (*arguments, *keywords.values()):
            if isinstance(value, Placeholder):
                return value
            if isinstance(value, Undefined):
                str(value)
        return function(*arguments, **keywords)

    return call


def read(path: str | File) -> File:
    file = path if isinstance(path, File) else CURRENT.get().scope.project.workspace.read(str(path))
    return _ReadFile(file.path, file.location, file.redact) if file.location else file


def glob(*patterns: str | list[str]) -> list[File]:
    rendering = CURRENT.get()
    listed = [one for pattern in patterns for one in ([pattern] if isinstance(pattern, str) else pattern)]
    return rendering.scope.project.workspace.glob(listed, rendering.notes.append)


def grep(regex: str, pattern: str | File | list[str] | list[File] = "**/*") -> list[Match]:
    from promptc.workspace.grep import grep as grep_files

    targets: list[Any] = [pattern] if isinstance(pattern, str | File) else list(pattern)
    files = targets if all(isinstance(target, File) for target in targets) else glob(*targets)
    return grep_files(regex.translate(_REGEX_ESCAPES), files, CURRENT.get().notes.append)


def chunk(value: Any, tokens: int) -> Any:
    from promptc.compiler.context import chunks

    return chunks.chunk(_block_value(value, False), tokens, CURRENT.get().encoding)


def pages(file: str | File | list[File]) -> list[Page]:
    return [page for one in (file if isinstance(file, list) else [file]) for page in read(one).pages()]


class _Git:
    TEMPLATE_FIELDS: ClassVar = frozenset({"diff", "files", "log", "branch", "default_branch", "repository"})

    @property
    def _git(self) -> "Git":
        from promptc.workspace.git import Git

        rendering = CURRENT.get()
        return Git(rendering.scope.project.workspace, rendering.notes.append)

    @_awaiting
    def diff(self, base: str | None = None, staged: bool = False, paths: Any = (), numbered: bool = False) -> str:
        return self._git.diff(base or None, staged, paths, numbered)

    @_awaiting
    def files(self, base: str | None = None, staged: bool = False) -> list[File]:
        return self._git.files(base or None, staged)

    @_awaiting
    def log(self, base: str | None = None, count: int = 20, **filters: str) -> list[dict[str, str]]:
        return self._git.log(base or None, count, **filters)

    def branch(self) -> str | None:
        return _outside_a_repository_none(lambda: self._git.branch())

    def default_branch(self) -> str | None:
        return _outside_a_repository_none(lambda: self._git.default_branch())

    def repository(self) -> str | None:
        """`owner/name`."""
        url = _outside_a_repository_none(lambda: self._git.remote_url())
        return url and "/".join(url.rstrip("/").removesuffix(".git").replace(":", "/").split("/")[-2:])


def _outside_a_repository_none(ask: Callable[[], str | None]) -> str | None:
    try:
        return ask()
    except InputError:
        return None


GLOBALS: dict[str, Any] = {name: DEFAULT_NAMESPACE[name] for name in JINJA_FUNCTIONS} | {
    "range": safe_range,
    "git": _Git(),
}
"""Names that a variable may replace."""

CALLS: dict[str, Any] = {
    "_role": _role,
    "_picture": _image,
    "_image": _image,
    "_def": _def,
    "_defData": _def_data,
    **{f"_{function.__name__}": _awaiting(function) for function in (read, glob, grep, chunk, pages)},
}
"""The functions, under the names that calls to them are rewritten to."""
