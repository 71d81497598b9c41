"""Images, files, audio and threads, as parts and messages."""

import base64
import mimetypes
import os
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import unquote

from promptc.compiler.pieces import Group, Part, Piece, Role
from promptc.compiler.state import RESUME, Rendering
from promptc.compiler.structure import ROLES
from promptc.errors import InputError
from promptc.workspace import File, Page

_LINKS = ("https://", "http://")


def image_part(source: Any, rendering: Rendering) -> Part:
    """From a file, a PDF page, a URL, or a path relative to the spec."""
    if not isinstance(source, File | Page):
        source = str(source).strip()
        if source.startswith((*_LINKS, "data:image/")):
            return Part({"type": "image_url", "image_url": {"url": source}})
        # Markdown editors write a space in a path as %20.
        escaped = "%" in source and not os.path.lexists(rendering.scope.spec.path.parent / source)
        source = _read(unquote(source) if escaped else source, rendering)
    from promptc.workspace.images import image_url

    return Part({"type": "image_url", "image_url": {"url": image_url(source).url}})


def _read(path: str, rendering: Rendering) -> File:
    if not path:
        raise InputError("the path of an image or attachment is empty")
    return rendering.scope.project.library.workspace.read(path, rendering.scope.spec.path.parent)


class Attachment(str):
    """The value of an `image`, `file` or `audio` parameter: text to a filter, a part where it is placed."""

    kind: str

    def structure(self, rendering: Rendering) -> Part | str:
        source = str.__str__(self)
        if not source:
            return ""
        if self.kind == "image":
            return image_part(source, rendering)
        if source.startswith(_LINKS):
            if self.kind == "audio":
                raise InputError("audio cannot be sent by its URL", hint="give a file, or a data: URL")
            return Part({"type": "file", "file": {"file_id": source}})
        name = "attachment"
        if not source.startswith("data:"):
            file = _read(source, rendering)
            # Text goes through `content`, so that its credentials are redacted.
            raw = file.content.encode() if file.kind == "text" else file.read_bytes()
            media_type = mimetypes.guess_type(file.name)[0] or "application/octet-stream"
            name, source = file.name, f"data:{media_type};base64,{base64.b64encode(raw).decode()}"
        if self.kind == "file":
            return Part({"type": "file", "file": {"filename": name, "file_data": source}})
        head, _, data = source.partition(",")
        subtype = head.removesuffix(";base64").rpartition("/")[2].removeprefix("x-")
        return Part({"type": "input_audio", "input_audio": {"data": data, "format": subtype.replace("mpeg", "mp3")}})


class Thread(list[Any]):
    """The value of a `thread` parameter: a list to a loop, messages where it is placed."""

    def structure(self, rendering: Rendering) -> Group:
        return Group((*(piece for turn in self for piece in _turn(turn, rendering)), RESUME))


def _turn(turn: Any, rendering: Rendering) -> Iterator[Piece]:
    role = str(turn.get("role", "user")).lower() if isinstance(turn, Mapping) else None
    if role not in (*ROLES, "tool"):
        raise InputError(f"each turn of a thread needs a 'role' ({', '.join(ROLES)} or tool) and 'content'")
    fields = {key: turn[key] for key in ("name", "tool_calls", "tool_call_id") if turn.get(key)}
    yield Role(role, fields, in_thread=True)
    content = turn.get("content")
    for part in content if isinstance(content, list) else [content]:
        if not isinstance(part, Mapping):
            yield "" if part is None else str(part)
        elif (kind := part.get("type") or part.get("kind")) == "text":
            yield str(part.get("text", part.get("value", "")))
        elif kind in ("image", "image_url"):
            link = part.get("image_url") or part.get("source") or part.get("value")
            yield image_part(link.get("url") if isinstance(link, Mapping) else link, rendering)
        else:
            raise InputError(f"a thread can hold text and images, but this part is of type '{kind}'")


def as_kind(value: Any, kind: str) -> Any:
    if kind == "thread":
        return Thread(value or ())
    attachment = Attachment(value or "")
    attachment.kind = kind
    return attachment
