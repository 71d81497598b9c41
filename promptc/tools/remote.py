"""What the tools of MCP servers and OpenAPI services have in common: names, and where a spec may send a key."""

import hashlib
import re

from promptc.errors import InputError
from promptc.settings import Settings, Value
from promptc.settings.hosts import site_of

_LONGEST_NAME = 64
_ONE_VARIABLE = re.compile(r"(\$\{env:[^}]*\})(/.*)?", re.IGNORECASE)


def tool_name(name: str) -> str:
    """A server's name for a tool, as one that every provider accepts."""
    plain = re.sub(r"[^A-Za-z0-9_-]+", "_", name)
    if len(plain) <= _LONGEST_NAME:
        return plain
    return f"{plain[: _LONGEST_NAME - 9]}_{hashlib.sha256(name.encode()).hexdigest()[:8]}"


def endpoint_of(written: str, settings: Settings) -> Value:
    """The address that a spec gives. It counts as a variable's only when that variable alone decides its host."""
    text = settings.expand(written).strip()
    if site_of(text) is None:
        raise InputError(f"'{written}' is not an http or https address")
    whole = _ONE_VARIABLE.fullmatch(written.strip())
    named = settings.references(whole[1]) if whole else []
    base = named[0] if named and site_of(named[0].text) else None
    endpoint = Value(text, base.origin, base.name) if base else Value(text, "spec")
    # A key can travel in the address as well as in a header.
    for value in settings.references(written):
        if value != base:
            settings.release(value, endpoint, "")
    return endpoint


def released(written: str, endpoint: Value, settings: Settings) -> str:
    """A spec's text with its variables filled in, if each of them may go to the endpoint."""
    for value in settings.references(written):
        settings.release(value, endpoint, "")
    return settings.expand(written)
