"""A file as templates and tools see it. Nothing is read until it is asked for, and then only once."""

import os
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Literal

from promptc.errors import InputError
from promptc.workspace import kinds, secrets
from promptc.workspace.excerpts import Keep, read_excerpt
from promptc.workspace.text import SAVE_AS_UTF8, decode, looks_like_text, normalize, opened, read_bytes

Kind = Literal["text", "document", "image", "binary"]

_SNIFFED_BYTES = 4096
_SMALL_BYTES = 256 * 1024
"""Up to this size a file is read whole even for an excerpt, which also gives its hash."""


class File:
    TEMPLATE_FIELDS: ClassVar = frozenset(
        {"path", "name", "suffix", "size", "language", "kind", "content", "data", "markdown"}
    )

    def __init__(self, path: str, location: Path | str | None, redact: bool = True) -> None:
        self.path = path
        self.redact = redact
        self.redactions: tuple[int, ...] = ()
        """The lines on which a credential was replaced, in what has been read so far."""
        self.was_read = False
        self._location = location
        self._digest: str | None = None

    @classmethod
    def from_text(cls, path: str, text: str, redact: bool = True) -> "File":
        """A file that is not on disk, such as standard input or an editor's buffer."""
        file = cls(path, None, redact)
        raw = text.encode(errors="replace")
        file._digest = _digest_of(raw)
        vars(file).update(kind="text", size=len(raw), unredacted=normalize(text))
        return file

    def __repr__(self) -> str:
        return f"File({self.path!r})"

    def __str__(self) -> str:
        return self.path

    @property
    def location(self) -> Path | None:
        return None if self._location is None else Path(self._location)

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def suffix(self) -> str:
        return kinds.suffix_of(self.path)

    @property
    def language(self) -> str:
        return kinds.language_of(self.path)

    @property
    def is_table(self) -> bool:
        return self.suffix in kinds.SEPARATED or self.suffix in kinds.WORKBOOKS

    @cached_property
    def size(self) -> int:
        with opened(self._on_disk, self.path) as stream:
            return os.fstat(stream.fileno()).st_size

    @cached_property
    def kind(self) -> Kind:
        with opened(self._on_disk, self.path) as stream:
            self.size = os.fstat(stream.fileno()).st_size
            if self.suffix in kinds.DOCUMENTS:
                return "document"
            if self.suffix in kinds.IMAGES:
                return "image"
            return "text" if looks_like_text(stream.read(_SNIFFED_BYTES)) else "binary"

    @property
    def sha256(self) -> str | None:
        """The hash of the bytes as they were when first read. None when only an excerpt was read."""
        if self._digest is None and not self.was_read:
            import hashlib

            with opened(self._on_disk, self.path) as stream:
                return hashlib.file_digest(stream, "sha256").hexdigest()
        return self._digest

    @property
    def exact(self) -> bool:
        """Whether what was read is the file's own text, neither redacted nor converted."""
        if self.kind == "text" and (not self.was_read or "unredacted" in vars(self)):
            _ = self.content
        return self.kind == "text" and not self.redactions

    def read_bytes(self) -> bytes:
        raw = read_bytes(self._on_disk, self.path)
        self._digest = self._digest or _digest_of(raw)
        self.was_read = True
        return raw

    @cached_property
    def unredacted(self) -> str:
        """The text with its credentials, for finding offsets. It must never reach a model."""
        if self.kind == "document":
            from promptc.workspace.converters import document_text

            return normalize(document_text(self.read_bytes(), self.path))
        if self.kind == "image":
            raise InputError(f"{self.path}: an image has no text", hint="pass it to image()")
        if self.kind == "binary":
            raise InputError(f"{self.path}: binary, or not UTF-8 text ({self.size:,} bytes)", hint=SAVE_AS_UTF8)
        return decode(self.read_bytes(), self.path)

    @cached_property
    def content(self) -> str:
        text = self._redacted(self.unredacted)
        self.was_read = True
        return text

    def excerpt(self, chars: int, keep: Keep = "head") -> tuple[str, bool]:
        """At least `chars` characters from one end of the content, and whether that is all of it."""
        if self.kind == "text" and "unredacted" not in vars(self) and self.size > _SMALL_BYTES:
            found = read_excerpt(self._on_disk, self.path, chars, keep, self.redact, self.table_start)
            if found is not None:
                self.was_read = True
                self.redactions = tuple(sorted({*self.redactions, *found[1]}))
                return found[0], False
        return self.content, True

    @cached_property
    def data(self) -> Any:
        """The file parsed by its suffix. Credentials are redacted in the parsed values, where no syntax can break."""
        from promptc.workspace.data import parse_text, parse_workbook, redact_data

        if self.suffix in kinds.WORKBOOKS and self.kind == "document":
            data = parse_workbook(self.read_bytes(), self.path)
        else:
            data = parse_text(self.unredacted, self.path)
        self.was_read = True
        if not self.redact:
            return data
        redacted = redact_data(data, self.path)
        if redacted != data:
            _ = self.content  # for the lines
            self.redactions = self.redactions or (1,)
        return redacted

    @cached_property
    def markdown(self) -> str:
        """An HTML file as Markdown; any other file's content."""
        if self.suffix not in kinds.HTML:
            return self.content
        from promptc.workspace.converters import html_to_markdown

        escaped = self.content.replace(secrets.REDACTED_PREFIX, "&lt;" + secrets.REDACTED_PREFIX[1:])
        return self._redacted(html_to_markdown(escaped, self.path))

    @property
    def table_start(self) -> str:
        """Enough of a CSV file to hold its header. Empty for any other file."""
        if self.suffix not in kinds.SEPARATED:
            return ""
        with opened(self._on_disk, self.path) as stream:
            return normalize(stream.read(_SMALL_BYTES).decode(errors="replace"))

    def pages(self) -> list["Page"]:
        if self.suffix != ".pdf" or self.kind != "document":
            raise InputError(f"{self.path}: only a PDF has pages", hint="chunk() splits any text")
        from promptc.workspace.pdf import page_texts

        texts = page_texts(self.read_bytes(), self.path)
        return [Page(number, self._redacted(text), self.path, self) for number, text in enumerate(texts, 1)]

    def _redacted(self, text: str) -> str:
        if not self.redact:
            return text
        text, lines = secrets.redact(text, text if self.is_table else "")
        self.redactions = tuple(sorted({*self.redactions, *lines}))
        return text

    @property
    def _on_disk(self) -> Path | str:
        if self._location is None:
            raise InputError(f"{self.path}: holds text, and is not a file on disk")
        return self._location


@dataclass(frozen=True)
class Page:
    """One page of a PDF. A scanned page has no content, but can be rendered as an image."""

    TEMPLATE_FIELDS: ClassVar = frozenset({"number", "content", "text", "path"})

    number: int
    content: str
    path: str
    file: File = field(repr=False, compare=False)

    @property
    def text(self) -> str:
        return self.content

    def __str__(self) -> str:
        return self.content


def _digest_of(raw: bytes) -> str:
    import hashlib

    return hashlib.sha256(raw).hexdigest()
