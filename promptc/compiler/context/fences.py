"""One entry of a block as the model sees it: whole, or cut to a number of tokens."""

import json
import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from promptc.answers.fences import fenced
from promptc.compiler.context.blocks import Entry
from promptc.compiler.context.bodies import Body
from promptc.compiler.pieces import Part
from promptc.compiler.tokens import count_media, count_text, shorten, span, with_mark
from promptc.spec.block_options import Options
from promptc.workspace import kinds

SPARE_TOKENS = 64
"""A cut may always give up this many tokens to fall on a line end, unless the budget would then go unused."""


@dataclass(frozen=True)
class Shown:
    text: str
    """Ends with a line end."""
    lines: int = 0
    cut: Literal["flex", "maxTokens"] | None = None
    image: Part | None = None
    tokens: int = 0
    """Counted only where a budget is shared out."""


class Fence:
    def __init__(self, entry: Entry, options: Options, encoding: str) -> None:
        self.entry = entry
        self.body = Body(entry, options)
        self._options = options
        self._encoding = encoding
        self._counted: Shown | None = None
        self._at_least = 0

    @property
    def is_image(self) -> bool:
        file = self.entry.file
        return self.entry.text is None and file is not None and file.suffix in kinds.IMAGES and file.kind == "image"

    @cached_property
    def frame(self) -> int:
        """The tokens of a fence that holds only the mark of a cut."""
        return count_text(self._fenced(with_mark("", self._options.keep)), self._encoding)

    def whole(self, chars: int | None = None) -> Shown | None:
        """All that the block's options let through. None when that is more than `chars` characters."""
        if self.is_image:
            return self._image
        if (most := self._options.max_tokens) and (chars is None or most <= chars):
            text, is_all = self._window(most)
            if is_all and span(text, most, self._encoding) == len(text):
                return self._uncut(text)
            return self._cut(text, most, max(most // 2, SPARE_TOKENS), "maxTokens")
        text, is_all = self.body.read(chars)
        if not is_all or (most and span(text, most, self._encoding) < len(text)):
            return None
        return self._uncut(text)

    def need(self, limit: int) -> int:
        """The tokens of `whole`, or some number above `limit` when there are more."""
        if self._counted is None and self._at_least <= limit:
            most = self._options.max_tokens
            text, is_all = ("", True) if self.is_image or (most and most <= limit) else self._window(limit)
            if is_all and (shown := self.whole()):
                extra = count_media(shown.image.content) if shown.image else 0
                self._counted = replace(shown, tokens=count_text(shown.text, self._encoding) + extra)
            else:
                self._at_least = min(count_text(text, self._encoding), most or 2**62)
        return self._counted.tokens if self._counted else self._at_least

    def fit(self, limit: int, spare: int) -> Shown | None:
        """As much as `limit` tokens hold, less up to `spare` to end on a line. None when they hold none of it."""
        if self.need(limit) <= limit:
            return self._counted
        if self.is_image:
            return None
        room = min(limit - self.frame, self._options.max_tokens or limit)
        text, _ = self._window(room)
        while room > 0:
            shown = self._cut(text, room, spare, "flex")
            tokens = count_text(shown.text, self._encoding)
            if tokens <= limit:
                return replace(shown, tokens=tokens) if shown.lines else None
            room -= tokens - limit
        return None

    def _window(self, tokens: int) -> tuple[str, bool]:
        """Text from the kept end with more than `tokens` tokens, or all of it."""
        chars = max(tokens, 0) * 6 + 32
        while True:
            text, is_all = self.body.read(chars)
            if is_all or count_text(text, self._encoding) > tokens + 1:
                return text, is_all
            chars *= 2

    def _uncut(self, text: str) -> Shown:
        return Shown(self._fenced(text), _count_lines(text))

    def _cut(self, text: str, tokens: int, spare: int, reason: Literal["flex", "maxTokens"]) -> Shown:
        keep = self._options.keep
        header = self.body.header if keep == "tail" else ""
        cost = count_text(header, self._encoding)
        if cost > tokens // 2:
            header, cost = "", 0
        kept = shorten(text, tokens - cost, self._encoding, keep, spare)
        return Shown(self._fenced(header + with_mark(kept, keep)), _count_lines(kept), reason)

    def _fenced(self, text: str) -> str:
        sliced = f"[{self.body.sliced}]\n" if self.body.sliced else ""
        return f"{fenced(text, self._info)}\n{sliced}"

    @cached_property
    def _info(self) -> str:
        entry = self.entry
        language = re.sub(r"[^\w+#.-]", "", self._options.language or entry.language)
        words = [f"file={quoted(entry.file.path)}" if entry.file else "", entry.where]
        return " ".join(filter(None, [language or ("text" if any(words) else ""), *words]))

    @cached_property
    def _image(self) -> Shown:
        from promptc.workspace.images import image_url

        file = self.entry.file
        assert file is not None
        part = Part({"type": "image_url", "image_url": {"url": image_url(file).url}})
        return Shown(f"image file={quoted(file.path)}\n", image=part)


def quoted(path: str) -> str:
    """A path in quotes, with nothing in it that could end a line or a fence's opening."""
    return re.sub("[`\x85\u2028\u2029]", lambda odd: f"\\u{ord(odd[0]):04x}", json.dumps(path, ensure_ascii=False))


def _count_lines(text: str) -> int:
    return text.count("\n", 0, -1) + 1 if text else 0
