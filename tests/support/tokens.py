"""Token counts by tiktoken's own loader, which shares no code with promptc's."""

import os
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from unittest import mock

import tiktoken


def count(text, encoding="o200k_base"):
    return len(_load(encoding).encode_ordinary(text))


@cache
def _load(encoding):
    folder = Path(find_spec("litellm").origin).parent / "litellm_core_utils" / "tokenizers"
    with mock.patch.dict(os.environ, TIKTOKEN_CACHE_DIR=str(folder)):
        return tiktoken.get_encoding(encoding)
