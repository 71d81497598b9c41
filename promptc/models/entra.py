"""Tokens from Microsoft Entra ID, for Azure endpoints that have no key."""

import logging
import threading
import time
from functools import cache
from typing import Any

from promptc.errors import InputError

_SCOPE = "https://cognitiveservices.azure.com/.default"
_RENEW_SECONDS = 300
_lock = threading.Lock()
_tokens: dict[str, Any] = {}


def entra_token(key_name: str) -> str:
    """Blocks. The token is kept, because signing in through the Azure CLI starts a process each time."""
    from azure.core.exceptions import AzureError

    with _lock:
        if _SCOPE not in _tokens or _tokens[_SCOPE].expires_on - time.time() < _RENEW_SECONDS:
            try:
                _tokens[_SCOPE] = _credential().get_token(_SCOPE)
            except AzureError:
                hint = f"run `az login`, or set {key_name}"
                raise InputError("there is no key for Azure, and signing in with Entra ID failed", hint=hint) from None
        return str(_tokens[_SCOPE].token)


@cache
def _credential() -> Any:
    from azure.identity import DefaultAzureCredential

    logging.getLogger("azure.identity").setLevel(logging.ERROR)
    return DefaultAzureCredential()
