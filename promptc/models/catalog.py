"""What a model can do and what it costs, from the list that litellm ships, without importing litellm."""

import json
import mmap
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal

from promptc.local import CONTEXT_WINDOW
from promptc.models.providers import LOCAL, split_model
from promptc.settings import Settings

_LONGEST_ENTRY = 32_768
_CL100K_PREFIXES = ("gpt-4-", "gpt-3.5", "gpt-35", "text-embedding-", "davinci-002", "babbage-002")


@dataclass(frozen=True)
class ModelInfo:
    """The defaults describe a model that is not listed."""

    context_window: int | None = None
    max_output: int | None = None
    input_price: float | None = None
    """In US dollars for one token."""
    output_price: float | None = None
    native_tools: bool = True
    native_schema: bool = False
    vision: bool = True
    caches_prompts: bool = False
    encoding: Literal["o200k_base", "cl100k_base"] = "o200k_base"


def model_info(model: str, settings: Settings | None = None) -> ModelInfo:
    if settings and model in settings.pinned_models:
        return ModelInfo(**settings.pinned_models[model])
    info = _listed_info(model)
    windows = settings.option("contextWindows") if settings else None
    if windows:
        provider, name = split_model(model)
        for key, window in windows.items():
            if split_model(key) in ((provider, name), ("", name)):
                return replace(info, context_window=window)
    return info


@lru_cache(maxsize=256)
def _listed_info(model: str) -> ModelInfo:
    provider, name = split_model(model)
    if provider == LOCAL:
        # Its provider takes tools as they are, and prompts for calls in the one way that so small a model follows.
        return ModelInfo(CONTEXT_WINDOW, None, 0.0, 0.0, native_tools=True, native_schema=True, vision=False)
    # These serve whatever the user installed, under any name, and both constrain an answer to a schema.
    if provider in ("ollama_chat", "lm_studio"):
        return ModelInfo(input_price=0.0, output_price=0.0, native_schema=True)
    entry = catalog_entry(model)
    if not entry:
        return ModelInfo(caches_prompts=provider == "anthropic")
    base = name.removeprefix("ft:")
    return ModelInfo(
        context_window=entry.get("max_input_tokens") or entry.get("max_tokens"),
        max_output=entry.get("max_output_tokens"),
        input_price=entry.get("input_cost_per_token"),
        output_price=entry.get("output_cost_per_token"),
        native_tools=bool(entry.get("supports_function_calling")),
        native_schema=bool(entry.get("supports_response_schema")),
        vision=bool(entry.get("supports_vision")),
        caches_prompts=bool(entry.get("supports_prompt_caching")),
        encoding="cl100k_base" if base == "gpt-4" or base.startswith(_CL100K_PREFIXES) else "o200k_base",
    )


@lru_cache(maxsize=256)
def catalog_entry(model: str) -> Mapping[str, Any]:
    """litellm's entry for a model. Empty when it has none."""
    provider, name = split_model(model)
    if name.startswith("ft:"):
        name = ":".join(name.split(":")[:2])
    bare = _entry(name)
    if bare and (not provider or bare["litellm_provider"].removeprefix("text-completion-") == provider):
        return bare
    return _entry(f"{provider}/{name}") if provider else {}


def _entry(key: str) -> Mapping[str, Any]:
    # Parsing all of the list's megabytes would take longer than the rest of a compile.
    listing, label = _listing(), f"{json.dumps(key)}:".encode()
    at = listing.find(label, 0)
    while at >= 0:
        at += len(label)
        text = listing[at : at + _LONGEST_ENTRY].decode(errors="ignore").lstrip()
        if text.startswith("{"):
            entry: dict[str, Any] = json.JSONDecoder().raw_decode(text)[0]
            if "litellm_provider" in entry:
                return entry
        at = listing.find(label, at)
    return {}


def litellm_folder() -> Path:
    spec = find_spec("litellm")
    assert spec and spec.origin, "litellm is a dependency"
    return Path(spec.origin).parent


@cache
def _listing() -> mmap.mmap:
    with (litellm_folder() / "model_prices_and_context_window_backup.json").open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
