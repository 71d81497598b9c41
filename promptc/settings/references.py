"""References to variables inside a request's body, which may hold the key of a service that the provider calls."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from promptc.errors import InputError
from promptc.request import WITHHELD
from promptc.settings import Settings, Value

ONE_REFERENCE = re.compile(r"\s*\$\{env:[^:}]+(?::[^}]*)?\}\s*", re.IGNORECASE)

_BARE_REFERENCE = re.compile(r"\$\{env:[^:}]+\}", re.IGNORECASE)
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


def spells_key(text: str) -> bool:
    """Whether the text of a key is more than the name of a variable. A default may be a key."""
    return not _BARE_REFERENCE.fullmatch(text)


def in_data_source(path: _Path) -> bool:
    return path[:1] in (("data_sources",), ("dataSources",))


def signs_in(path: _Path) -> bool:
    """Whether the field is one that holds a data source's key, and so is never shown to the model."""
    return in_data_source(path) and bool(_SIGN_IN_FIELD.fullmatch(str(path[-1])))


def filled_body(body: Any, endpoint: Value, own_endpoint: str, settings: Settings) -> Any:
    """The body with its variables. A key must be allowed at the endpoint, and at every address in the body."""
    if any(text == WITHHELD and signs_in(path) for path, text in _texts(body, ())):
        hint = "run the spec itself, or give the key as ${env:NAME}"
        raise InputError("a saved plan does not hold the key of a data source", hint=hint)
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
    return _changed(body, (), lambda path, text: settings.expand(text.strip()) if path in references else text)


def shown_options(options: Mapping[str, Any]) -> Mapping[str, Any]:
    """A request's options without any key that is spelt out in them."""

    def shown(path: _Path, text: str) -> str:
        return WITHHELD if signs_in(path) and spells_key(text) else text

    return {**options, "extraBody": _changed(options["extraBody"], (), shown)} if "extraBody" in options else options


def looks_secret(value: Value, settings: Settings) -> bool:
    return settings.scrub(value.text) != value.text or bool(_SECRET_NAME.search(value.name))


def _texts(value: Any, path: _Path) -> Iterator[tuple[_Path, str]]:
    if isinstance(value, str):
        yield path, value
    elif isinstance(value, Mapping | list):
        for key, item in value.items() if isinstance(value, Mapping) else enumerate(value):
            yield from _texts(item, (*path, key))


def _changed(value: Any, path: _Path, change: Callable[[_Path, str], str]) -> Any:
    if isinstance(value, Mapping):
        return {key: _changed(item, (*path, key), change) for key, item in value.items()}
    if isinstance(value, list):
        return [_changed(item, (*path, index), change) for index, item in enumerate(value)]
    return change(path, value) if isinstance(value, str) else value
