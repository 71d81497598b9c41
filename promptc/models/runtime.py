"""Import litellm quickly, with everything off that promptc does not use."""

import gc
import logging
import os
import sys
from datetime import datetime
from functools import cache
from typing import Any

_ENVIRONMENT = {
    # Without these litellm fetches lists from the internet, and loads any .env above site-packages.
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
    "LITELLM_MODE": "PRODUCTION",
    # Plain HTTP in place of the OpenAI SDK, which checks each request against its types all over again.
    "EXPERIMENTAL_OPENAI_BASE_LLM_HTTP_HANDLER": "True",
}
_LOG_HOOKS = ("pre_call", "post_call", "success_handler", "failure_handler", "_response_cost_calculator")
_ASYNC_LOG_HOOKS = ("async_success_handler", "async_failure_handler", "dispatch_success_handlers")


def load_litellm() -> Any:
    """The litellm module, ready for calls."""
    # Checked each time: litellm reads some of these at each call, and a forked process gets a new environment.
    for name, value in _ENVIRONMENT.items():
        if os.environ.get(name) != value:
            os.environ[name] = value
    return _import_litellm()


def silent_log(model: str, messages: Any, kind: str, stream: bool = False) -> Any:
    """The record that litellm wants for each call, without the copying, pricing and callbacks that it would do."""
    return _silent_log_type()(model, messages, stream, kind, datetime.now(), "promptc", "promptc")


class _TokenizerOnDemand:
    """litellm loads a vocabulary for its first call and hands it to each provider, though hardly any reads it."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return getattr(_import_litellm().encoding, name)


@cache
def _import_litellm() -> Any:
    collecting = gc.isenabled()
    gc.disable()
    try:
        import litellm

        from promptc.models.wire import install
    finally:
        # What the import made lives as long as the process, so no collection need visit it, not even at exit.
        gc.freeze()
        if collecting:
            gc.enable()
    litellm.suppress_debug_info = True
    litellm.drop_params = False
    litellm.REPEATED_STREAMING_CHUNK_LIMIT = sys.maxsize
    litellm.main._encoding_cache = _TokenizerOnDemand()
    install(litellm)
    logging.getLogger("LiteLLM").disabled = True
    return litellm


@cache
def _silent_log_type() -> Any:
    from litellm.litellm_core_utils.litellm_logging import Logging

    def skip(*_: Any, **__: Any) -> None:
        return None

    async def skip_later(*_: Any, **__: Any) -> None:
        return None

    return type("SilentLog", (Logging,), dict.fromkeys(_LOG_HOOKS, skip) | dict.fromkeys(_ASYNC_LOG_HOOKS, skip_later))
