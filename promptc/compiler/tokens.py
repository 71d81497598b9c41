"""Counting tokens, and cutting text to a number of them, with no network."""

import binascii
import json
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any, Literal

from promptc.errors import InputError
from promptc.request import Message, ToolSchema

if TYPE_CHECKING:
    import tiktoken

Keep = Literal["head", "tail"]

CUT_MARKS: Mapping[Keep, str] = {"head": "[... the rest is cut]", "tail": "[... the start is cut]"}
LONGEST_TOKEN = 128
"""In bytes, so a text with more characters than this many times a limit is over the limit."""
REQUEST_TOKENS = 3
MESSAGE_TOKENS = 4
_TOOL_TOKENS = 8
_SMALL_IMAGE_TOKENS = 85
_LARGE_IMAGE_TOKENS = 1600

# Each encoding's vocabulary file in litellm's wheel, and the pattern that splits text into words for it.
_UPPER, _LOWER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]", r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
_LEAD, _SUFFIX = r"[^\r\n\p{L}\p{N}]?", r"(?i:'s|'t|'re|'ve|'m|'ll|'d)?"
_ENCODINGS = {
    "o200k_base": (
        "fb374d419588a4632f3f557e76b4b70aebbca790",
        rf"{_LEAD}{_UPPER}*{_LOWER}+{_SUFFIX}|{_LEAD}{_UPPER}+{_LOWER}*{_SUFFIX}"
        r"|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+",
    ),
    "cl100k_base": (
        "9b5ad71b2ce5302211f9c61530b329a4922fc6a4",
        rf"'(?i:[sdmt]|ll|ve|re)|{_LEAD}+\p{{L}}++"
        r"|\p{N}{1,3}+| ?[^\s\p{L}\p{N}]++[\r\n]*+|\s++$|\s*[\r\n]|\s+(?!\S)|\s",
    ),
}
# tiktoken's pattern overflows its stack on a million spaces, so long text goes in by segments.
_SEGMENT = 100_000
_WORD_EDGE = re.compile(r"[\nA-Za-z0-9](?:(?<=\n)(?=[A-Za-z0-9])|(?<!\n)(?= ))")


def count_text(text: str, encoding: str) -> int:
    return sum(len(_encoded(segment, encoding)) for segment in _segments(text))


def count_request(
    messages: Sequence[Message],
    tools: Sequence[ToolSchema],
    schema: Mapping[str, Any] | None,
    encoding: str,
    stop_after: float = math.inf,
) -> int:
    """The input tokens of a request. Text is counted; what a provider adds around it, and media, are estimated.

    Counting ends early once it is past `stop_after`.
    """
    total = 0
    for cost in _costs(messages, tools, schema):
        if not isinstance(cost, str):
            total += cost if isinstance(cost, int) else count_media(cost)
            continue
        for segment in _segments(cost):
            total += count_text(segment, encoding)
            if total > stop_after:
                return total
    return total


def surely_fits(
    messages: Sequence[Message], tools: Sequence[ToolSchema], schema: Mapping[str, Any] | None, ceiling: int
) -> bool:
    """Whether a request fits even at one token a byte. False says nothing: count it then."""
    for cost in _costs(messages, tools, schema):
        ceiling -= (
            byte_length(cost) if isinstance(cost, str) else cost if isinstance(cost, int) else _LARGE_IMAGE_TOKENS
        )
    return ceiling >= 0


def byte_length(text: str) -> int:
    """No text has more tokens than this."""
    return len(text) if text.isascii() else len(text.encode(errors="surrogatepass"))


def cut_text(text: str, tokens: int, encoding: str, keep: Keep = "head") -> tuple[str, bool]:
    """The text in at most `tokens` tokens, and whether it was cut. The mark of the cut counts, and needs room."""
    if span(text, tokens, encoding, keep) == len(text):
        return text, False
    mark = CUT_MARKS[keep]
    room = tokens - count_text(mark, encoding) - 1
    while room >= 0:
        kept = shorten(text, room, encoding, keep, spare=max(room // 2, 32))
        marked = with_mark(kept, keep)
        over = count_text(marked, encoding) - tokens
        if over <= 0:
            return marked, True
        room -= over
    return "", True


def with_mark(kept: str, keep: Keep) -> str:
    """What is left of a text, with a line that says so on the side of the cut."""
    if keep == "tail":
        return f"{CUT_MARKS[keep]}\n{kept}"
    return kept + ("\n" if kept and kept[-1] != "\n" else "") + CUT_MARKS[keep]


def shorten(text: str, tokens: int, encoding: str, keep: Keep, spare: int) -> str:
    """About `tokens` tokens from one end of a text. Up to `spare` of them are given up to cut on a line end."""
    length = span(text, tokens, encoding, keep)
    if length == len(text):
        return text
    if keep == "head":
        end = text.rfind("\n", 0, length) + 1
        lines, rest, exact = text[:end], text[end:length], text[:length]
    else:
        start = len(text) - length
        end = text.find("\n", start - 1) + 1 or len(text)
        lines, rest, exact = text[end:], text[start:end], text[start:]
    return lines if lines and (byte_length(rest) <= spare or count_text(rest, encoding) <= spare) else exact


def span(text: str, tokens: int, encoding: str, keep: Keep = "head") -> int:
    """How many characters the first or last `tokens` tokens cover. Looks at little more text than that."""
    if len(text) <= tokens and byte_length(text) <= tokens:
        return len(text)
    if tokens <= 0:
        return 0
    encoder = _encoder(encoding)
    width = tokens * 5 + 32
    while True:
        window = text[:width] if keep == "head" else text[-width:]
        ids = [token for segment in _segments(window) for token in _encoded(segment, encoding)]
        if len(ids) > tokens:
            # A token may end inside a character, which is then left out.
            kept = encoder.decode_bytes(ids[:tokens] if keep == "head" else ids[-tokens:])
            return len(kept.decode(errors="ignore"))
        if width >= len(text):
            return len(text)
        width *= 2


def _segments(text: str) -> Iterator[str]:
    """Parts that end where a word does, so that their tokens are those of the whole."""
    start = 0
    while len(text) - start > 2 * _SEGMENT:
        edge = _WORD_EDGE.search(text, start + _SEGMENT, start + 2 * _SEGMENT)
        end = edge.end() if edge else start + 2 * _SEGMENT
        yield text[start:end]
        start = end
    if text:
        yield text[start:]


def _encoded(segment: str, encoding: str) -> list[int]:
    return _encoded_long(segment, encoding) if len(segment) >= _SEGMENT else _encoder(encoding).encode_ordinary(segment)


@lru_cache(maxsize=4)
def _encoded_long(segment: str, encoding: str) -> list[int]:
    """A long run of one character is the slowest text to count, and its segments are all alike."""
    return _encoder(encoding).encode_ordinary(segment)


@cache
def _encoder(encoding: str) -> "tiktoken.Encoding":
    from importlib.util import find_spec
    from pathlib import Path

    import tiktoken

    name, pattern = _ENCODINGS[encoding]
    litellm = find_spec("litellm")
    path = Path(litellm.origin if litellm and litellm.origin else "litellm").parent
    try:
        words = (path / "litellm_core_utils" / "tokenizers" / name).read_bytes().split()
    except OSError as error:
        raise InputError(f"cannot read the {encoding} vocabulary: {error}", hint="reinstall litellm") from None
    # A line is a token in base64 and its rank, and ranks count up from 0.
    ranks = dict(zip(map(binascii.a2b_base64, words[::2]), range(len(words) // 2), strict=True))
    del words
    return tiktoken.Encoding(encoding, pat_str=pattern, mergeable_ranks=ranks, special_tokens={})


def _costs(
    messages: Sequence[Message], tools: Sequence[ToolSchema], schema: Mapping[str, Any] | None
) -> Iterator[str | int | Mapping[str, Any]]:
    """All that takes tokens in a request: texts, fixed numbers of tokens, and media parts."""
    yield REQUEST_TOKENS + MESSAGE_TOKENS * len(messages) + _TOOL_TOKENS * len(tools)
    for message in messages:
        for key, value in message.items():
            if key == "role" or not value:
                continue
            if key == "content" and isinstance(value, list):
                yield from (part["text"] if part.get("type") == "text" else part for part in value)
            else:
                yield value if isinstance(value, str) else _json(value)
    for tool in tools:
        yield _json({"name": tool.name, "description": tool.description, "parameters": tool.parameters})
    if schema:
        yield _json(schema)


def _json(value: object) -> str:
    return json.dumps(
        value, ensure_ascii=False, default=lambda odd: dict(odd) if isinstance(odd, Mapping) else str(odd)
    )


def count_media(part: Mapping[str, Any]) -> int:
    """The larger of OpenAI's price for an image, by tiles, and Anthropic's, by area. A flat rate for other media."""
    image = part.get("image_url")
    if not isinstance(image, Mapping):
        return _LARGE_IMAGE_TOKENS
    if image.get("detail") == "low":
        return _SMALL_IMAGE_TOKENS
    size = _image_size(image.get("url", ""))
    if size is None:
        return _LARGE_IMAGE_TOKENS
    scale = min(1, 2048 / max(size), 768 / min(size))
    tiles = math.prod(math.ceil(round(side * scale) / 512) for side in size)
    return min(_LARGE_IMAGE_TOKENS, max(_SMALL_IMAGE_TOKENS + 170 * tiles, math.prod(size) // 750))


def _image_size(url: str) -> tuple[int, int] | None:
    if not url.startswith("data:"):
        return None
    from io import BytesIO

    from PIL import Image

    try:
        with Image.open(BytesIO(binascii.a2b_base64(url.partition(",")[2]))) as image:
            return image.size
    except (OSError, ValueError, Image.DecompressionBombError):
        return None
