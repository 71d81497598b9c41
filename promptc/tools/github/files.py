"""Tools that read the repository's files as they are on GitHub."""

import base64
from typing import Any

from promptc.errors import InputError
from promptc.tools.context import ToolContext
from promptc.tools.github.client import Json, connect, pick
from promptc.tools.transport import MEGABYTE, segment
from promptc.workspace.protected import WHY_PROTECTED, is_protected
from promptc.workspace.text import decode, looks_like_text

_LARGEST_FILE = 10 * MEGABYTE
_LONGEST_FOLDER = 1000


async def get_file(context: ToolContext, path: str, ref: str | None = None) -> str:
    entry = await _contents(context, path, ref)
    if isinstance(entry, list):
        raise InputError(f"{path}: a folder, not a file", hint="github_files_list shows what it holds")
    if entry["type"] != "file":
        raise InputError(f"{path}: a {entry['type']}, not a file")
    # GitHub follows a link, and answers with its target.
    _refuse_protected(entry["path"])
    if entry["size"] > _LARGEST_FILE:
        raise InputError(f"{path}: too large to read; the limit is {_LARGEST_FILE // MEGABYTE} MB")
    if entry.get("encoding") != "base64":
        # The content of a file over 1 MB is left out.
        entry = await (await connect(context)).get(f"git/blobs/{segment(entry['sha'])}")
    raw = base64.b64decode(entry["content"])
    if not looks_like_text(raw):
        raise InputError(f"{path}: not UTF-8 text")
    return decode(raw, path)


async def list_files(context: ToolContext, path: str = "", ref: str | None = None) -> list[Json]:
    found = await _contents(context, path, ref)
    entries = found if isinstance(found, list) else [found]
    if len(entries) >= _LONGEST_FOLDER:
        context.note(f"{path or '.'}: GitHub lists only the first {_LONGEST_FOLDER:,} entries of a folder")
    return [pick(entry, "path", "type", "size") for entry in entries if not is_protected(entry["path"])]


async def _contents(context: ToolContext, path: str, ref: str | None) -> Any:
    _refuse_protected(path)
    parts = [segment(part) for part in path.replace("\\", "/").split("/") if part not in ("", ".")]
    return await (await connect(context)).get("/".join(["contents", *parts]), ref=ref)


def _refuse_protected(path: str) -> None:
    if is_protected(path):
        raise InputError(f"{path}: protected", hint=WHY_PROTECTED)
