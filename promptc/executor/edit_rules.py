"""What makes an edit unsafe: its path, the file that is there, or its content."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath
from typing import Any

from promptc.answers.data import parse_json, schema_faults
from promptc.answers.placeholders import find_placeholder
from promptc.compiler.tokens import CUT_MARKS
from promptc.errors import Fault, InputError, RefusedError, Source
from promptc.workspace import Workspace, matches
from promptc.workspace.secrets import REDACTED_PREFIX
from promptc.workspace.text import looks_like_text, read_bytes
from promptc.workspace.writes import STATE

_LONGEST_NAME = 255
_ELSEWHERE = re.compile(r"[A-Za-z]:|[/\\]{2}|~[^/\\]*[/\\]")
_UNFIT = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]")
_NOT_PORTABLE = re.compile(r'[<>:"|?*]|[. ](?:/|$)')
_OWN = re.compile(r"(?:^|/)(?:\.promptc(?:/|$)|promptc\.ya?ml$)|\.(?:genai\.ya?ml|prompty)$")
_MARKER = re.compile("|".join(map(re.escape, (REDACTED_PREFIX, " left out for lack of room", *CUT_MARKS.values()))))


def target_path(spelt: str, workspace: Workspace, allowed: Sequence[str] | None) -> str:
    """The file that a path really leads to, from the workspace root, if it may be written."""
    if _UNFIT.search(spelt) or spelt.endswith(("/", "\\")):
        raise RefusedError(f"{spelt!r} is not the name of a file")
    if max(len(name.encode()) for name in spelt.split("/")) > _LONGEST_NAME:
        raise RefusedError(f"{spelt[:40]}…: the name is too long")
    if _ELSEWHERE.match(spelt):
        raise RefusedError(f"{spelt}: outside the workspace")
    path = workspace.relative(workspace.resolve(spelt))
    if f"{path.casefold()}/".startswith(f"{STATE}/"):
        raise RefusedError(f"{spelt}: promptc's journal cannot be edited")
    if allowed is None and _OWN.search(path.casefold()):
        hint = "to allow it, list it in the spec's 'edits'"
        raise RefusedError(f"{spelt}: specs and promptc's own configuration and state are not edited", hint=hint)
    if allowed is not None and not matches(path, allowed):
        raise RefusedError(f"{path}: not among the spec's 'edits' ({', '.join(allowed) or 'none'})")
    return path


def current_text(path: str, workspace: Workspace) -> str | None:
    """The file's exact text, or None when it can be created."""
    location = workspace.root / path
    try:
        if not location.exists():
            if _NOT_PORTABLE.search(path):
                raise RefusedError(f"{path}: a new file's name cannot hold <>:\"|?* or end in a dot or a space")
            if not (nearest := next(folder for folder in location.parents if folder.exists())).is_dir():
                raise RefusedError(f"{path}: {workspace.relative(nearest)} is not a folder")
            return None
        raw = read_bytes(location, path)
        if looks_like_text(raw):
            return raw.decode()
    except InputError as error:
        raise RefusedError(error.faults) from None
    except OSError as error:
        raise RefusedError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        pass
    raise RefusedError(f"{path}: not UTF-8 text, so it cannot be edited")


def check_content(path: str, before: str, after: str) -> None:
    if added := Counter(_MARKER.findall(after)) - Counter(_MARKER.findall(before)):
        raise RefusedError(f"{path}: the edit would write '{next(iter(added))}', which marks text kept from the model")
    if line := find_placeholder(before, after):
        raise RefusedError(f"{path}: the line {line!r} stands in for part of the file")
    if re.search(r"[\x00\ud800-\udfff]", after):
        raise RefusedError(f"{path}: the new content is not valid text")


def clashes(new_paths: Sequence[str]) -> list[Fault]:
    """New files that cannot all exist, here or on a file system that ignores letter case."""
    names = Counter(path.casefold() for path in new_paths)
    folders = {str(folder) for name in names for folder in PurePosixPath(name).parents}
    return [
        Fault(f"{path}: another new file has this name in other letter case, or needs it as a folder")
        for path in new_paths
        if names[path.casefold()] > 1 or path.casefold() in folders
    ]


def check_schemas(path: str, text: str, file_schemas: Mapping[str, Mapping[str, Any]] | None) -> None:
    if file_schemas is None or not path.lower().endswith((".json", ".yaml", ".yml")):
        return
    schemas = [schema for glob, schema in file_schemas.items() if matches(path, [glob])]
    try:
        values = [parse_json(text)] if path.lower().endswith(".json") else _yaml_documents(path, text, bool(schemas))
    except ValueError as error:
        raise RefusedError(f"{path}: does not parse: {error}") from None
    except InputError as error:
        raise RefusedError(error.faults) from None
    if faults := [
        Fault(f"{path}: misses its schema at {fault}")
        for value in values
        for schema in schemas
        for fault in schema_faults(value, schema)
    ]:
        raise RefusedError(faults)


def _yaml_documents(path: str, text: str, wanted: bool) -> list[Any]:
    """The value of each document. Where none is wanted, any YAML passes, tags such as `!Ref` included."""
    import yaml

    from promptc.documents.reader import parse_document

    try:
        spans = [
            event.start_mark.index
            for event in yaml.parse(text, yaml.SafeLoader)
            if isinstance(event, yaml.DocumentStartEvent | yaml.DocumentEndEvent) and event.start_mark
        ]
    except yaml.YAMLError as error:
        raise ValueError(" ".join(str(error).replace('in "<unicode string>", ', "at ").split())) from None
    if not wanted:
        return []
    # Blank lines in front keep the line numbers in messages right.
    return [
        parse_document(Source(path, "\n" * text.count("\n", 0, start) + text[start:end])).data
        for start, end in zip(spans[::2], spans[1::2], strict=True)
    ] or [None]
