"""Allows for tokenizers that count more than tiktoken's, so that a block cut to fill a window does not overflow it."""

import re
from collections.abc import Iterable

from promptc.models.providers import LOCAL, split_model

_COUNTED_EXACTLY = re.compile(r"(?:ft:)?(?:.*/)?(?:gpt-|chatgpt-|o\d|text-embedding-(?:3|ada))")
_DIGITS = re.compile("[0-9]+")


def most_tokens(model: str, counted: int, texts: Iterable[str]) -> int:
    """A high estimate of the model's own count for a request that holds these texts, and is `counted` by tiktoken."""
    provider, name = split_model(model)
    if _COUNTED_EXACTLY.match(name):
        return counted
    total = counted * (1.5 if "claude" in name else 1.2)
    letters = 0
    for text in texts:
        letters += sum(map(len, text.split()))
        # Many vocabularies spend a token on each digit, where tiktoken's spend one on three.
        total += sum(len(digits) * 2 // 3 + 1 for digits in _DIGITS.findall(text))
        # The embedded model knows little but English, and spells other scripts almost byte by byte.
        beyond_ascii = len(text.encode(errors="replace")) - len(text)
        total += beyond_ascii * (1 if provider == LOCAL else 0.2)
    # It splits other languages in Latin script into short pieces too.
    return int(max(total, letters / 2.4) if provider == LOCAL else total)
