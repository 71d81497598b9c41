"""The HTTP request that an operation and its arguments stand for."""

import base64
import json
import re
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote, urlencode

from promptc.errors import InputError
from promptc.tools.openapi_document import FORM, Json, Operation, resolve
from promptc.tools.transport import segment

_SEPARATORS = {"spaceDelimited": " ", "pipeDelimited": "|"}


@dataclass(frozen=True)
class Key:
    place: str
    name: str
    text: str = field(repr=False)


def place_key(text: str, operation: Operation, document: Json) -> Key | None:
    """Where the document wants a key. One that does not say gets a bearer token."""
    if operation.security == []:
        return None
    schemes = document.get("components", {}).get("securitySchemes", {})
    wanted = [name for choice in operation.security or () for name in choice] or list(schemes)
    choices = [resolve(schemes[name], document) for name in wanted if name in schemes]
    if scheme := next((scheme for scheme in choices if scheme["type"] == "apiKey"), None):
        return Key(scheme["in"], scheme["name"], text)
    if choices and all(scheme.get("scheme", "").lower() == "basic" for scheme in choices):
        return Key("header", "Authorization", f"Basic {base64.b64encode(text.encode()).decode()}")
    return Key("header", "Authorization", f"Bearer {text}")


def build(operation: Operation, arguments: Json, key: Key | None) -> tuple[str, dict[str, str], bytes | None]:
    """The path with its query, the headers and the body."""
    pairs: dict[str, list[tuple[str, str]]] = {"path": [], "query": [], "header": [], "cookie": []}
    content = None
    for name, parameter in operation.parameters.items():
        if (value := arguments.get(name)) is None:
            continue
        if parameter["in"] == "body":
            content = _content(value, parameter["type"]).encode(errors="replace")
            pairs["header"].append(("Content-Type", parameter["type"]))
        elif parameter["in"] in pairs:
            pairs[parameter["in"]] += _pairs(parameter, value)
    if key:
        others = [pair for pair in pairs[key.place] if pair[0].lower() != key.name.lower()]
        pairs[key.place] = [*others, (key.name, key.text)]
    headers = dict(pairs["header"])
    if pairs["cookie"]:
        headers["Cookie"] = "; ".join(f"{name}={quote(value, safe='=+/')}" for name, value in pairs["cookie"])
    query = f"?{urlencode(pairs['query'], quote_via=quote)}" if pairs["query"] else ""
    return _path(operation.path, dict(pairs["path"])) + query, headers, content


def _path(template: str, values: dict[str, str]) -> str:
    def fill(name: re.Match[str]) -> str:
        if name[1] not in values:
            raise InputError(f"the argument '{name[1]}' is missing")
        return segment(values[name[1]])

    return re.sub(r"\{([^{}]+)\}", fill, template)


def _pairs(parameter: Json, value: Any) -> list[tuple[str, str]]:
    name = parameter["name"]
    if "content" in parameter or not isinstance(value, list | dict):
        return [(name, _text(value))]
    style = parameter.get("style", "form" if parameter["in"] in ("query", "cookie") else "simple")
    if style == "deepObject" and isinstance(value, dict):
        return [(f"{name}[{key}]", _text(item)) for key, item in value.items()]
    if style == "form" and parameter.get("explode", True):
        entries = value.items() if isinstance(value, dict) else ((name, item) for item in value)
        return [(key, _text(item)) for key, item in entries]
    items = [part for pair in value.items() for part in pair] if isinstance(value, dict) else value
    return [(name, _SEPARATORS.get(style, ",").join(map(_text, items)))]


def _content(value: Any, kind: str) -> str:
    if kind == FORM and isinstance(value, dict):
        return urlencode([pair for name, item in value.items() for pair in _pairs({"name": name, "in": "query"}, item)])
    return json.dumps(value) if "json" in kind else _text(value)


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)
