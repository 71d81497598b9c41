"""References to variables inside a request's body, which may hold the key of a service that the provider calls."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from promptc.errors import InputError
from promptc.settings import Settings, Value

ONE_REFERENCE = re.compile(r"\s*\$\{env:[^:}]+(?::[^}]*)?\}\s*", re.IGNORECASE)

_SIGN_IN_FIELD = re.compile(r"(?:embedding_?|(?:encoded_?)?api_?)?key|access_?token|connection_?string", re.IGNORECASE)
_ADDRESS_FIELD = re.compile(r"endpoint|ur[il]|host", re.IGNORECASE)
_SECRET_NAME = re.compile(
    r"(?:KEY|(?<!MAX_)TOKEN|(?<![A-Z])(?:PAT|PASS|PWD|AUTH|DSN|SAS|JWT))(?![A-Z])"
    r"|SECRET|PASSW|PASSPHRASE|CREDENTIAL|COOKIE|WEBHOOK|AUTHORIZATION|BEARER|_KEYS|CONN(?:ECTION)?_?STR",
    re.IGNORECASE,
)

_Path = tuple[str | int, ...]


def references_in(body: Any) -> Iterator[tuple[_Path, str]]:
    return ((path, text) for path, text in _texts(body, ()) if ONE_REFERENCE.fullmatch(text))


def in_data_source(path: _Path) -> bool:
    return path[:1] in (("data_sources",), ("dataSources",))


def signs_in(path: _Path) -> bool:
    """Whether the field is one that holds a data source's key, and so is never shown to the model."""
    return in_data_source(path) and bool(_SIGN_IN_FIELD.fullmatch(str(path[-1])))


def filled_body(body: Any, endpoint: Value, own_endpoint: str, settings: Settings) -> Any:
    """The body with its variables. A key must be allowed at the endpoint, and at every address in the body."""
    references = dict(references_in(body))
    if not any(map(in_data_source, references)):
        return body
    destinations = [endpoint]
    for path, text in _texts(body, ()):
        if _ADDRESS_FIELD.search(str(path[-1])) and not signs_in(path):
            origin = settings.references(text) if path in references else []
            address = settings.expand(text).strip()
            address = address if "://" in address else f"https://{address}"
            destinations.append(replace(origin[0], text=address) if origin else Value(address, "spec"))
    for path, text in references.items():
        for value in settings.references(text):
            if signs_in(path):
                for destination in destinations:
                    settings.release(value, destination, own_endpoint)
            elif looks_secret(value, settings):
                # A saved plan, or a variable that was unset at the time, has escaped the check of its spec.
                raise InputError(f"{value.name} looks like a credential, so only a connection may use it")
    return _expanded(body, settings)


def looks_secret(value: Value, settings: Settings) -> bool:
    return settings.scrub(value.text) != value.text or bool(_SECRET_NAME.search(value.name))


def _texts(value: Any, path: _Path) -> Iterator[tuple[_Path, str]]:
    if isinstance(value, str):
        yield path, value
    elif isinstance(value, Mapping | list):
        for key, item in value.items() if isinstance(value, Mapping) else enumerate(value):
            yield from _texts(item, (*path, key))


def _expanded(value: Any, settings: Settings) -> Any:
    if isinstance(value, Mapping):
        return {key: _expanded(item, settings) for key, item in value.items()}
    if isinstance(value, list):
        return [_expanded(item, settings) for item in value]
    return settings.expand(value.strip()) if isinstance(value, str) and ONE_REFERENCE.fullmatch(value) else value
