"""Lets a test with a home folder of its own use the models that this machine has already fetched."""

import os
from contextlib import contextmanager

import pytest
from platformdirs import user_cache_path

# Read while tests are collected, before any fixture moves them.
CACHE = user_cache_path("promptc")
_PLACES = {name: os.environ.get(name) for name in ("HOME", "XDG_CACHE_HOME", "HF_HOME", "LOCALAPPDATA")}


@contextmanager
def real_model_cache():
    with pytest.MonkeyPatch.context() as patch:
        for name, value in _PLACES.items():
            if value is None:
                patch.delenv(name, raising=False)
            else:
                patch.setenv(name, value)
        yield
