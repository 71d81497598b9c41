"""Prompty's `model`: which model, how to reach it, and its options."""

import re
from typing import Any

from promptc.documents.scalars import read_scalar
from promptc.documents.validation import load_schema
from promptc.spec.prompty.fields import Field, fold, texts
from promptc.spec.tasks import MODEL_OPTIONS

_PROVIDERS = {
    **dict.fromkeys(("azure", "azureopenai", "azureopenaibeta", "azurebeta", "foundry"), "azure"),
    **dict.fromkeys(("serverless", "azureserverless"), "azure_ai"),
    "openai": "openai",
}
_APIS = {
    **{name: name for name in ("chat", "responses", "completion", "embedding", "image")},
    **{"": "chat", "agent": "chat", "chatcompletion": "chat", "embeddings": "embedding"},
}
_OPTIONS = {fold(name): name for name in MODEL_OPTIONS} | {
    "maxoutputtokens": "maxTokens",
    "stopsequences": "stop",
    "allowmultipletoolcalls": "parallelToolCalls",
}
_TEXT_OPTIONS = ("stop", "reasoningEffort", "toolChoice")
_ID_KEYS = ("azure_deployment", "deployment_name", "deployment", "model", "model_name")
_CONNECTION_KEYS = {
    "endpoint": ("endpoint", "azure_endpoint", "base_url", "api_base"),
    "apiKey": ("apiKey", "api_key", "key"),
    "apiVersion": ("apiVersion", "api_version"),
    "organization": ("organization",),
}
_READ_FROM_CONNECTION = frozenset((*_ID_KEYS, *(key for keys in _CONNECTION_KEYS.values() for key in keys))) | {
    "type",
    "kind",
    "name",
    "connection",
    "connectionType",
    "authenticationMode",
    "usageDescription",
}
_SIGN_IN = {"": "key", "key": "key", "apikey": "key", "reference": "key", "anonymous": "anonymous", "foundry": "entra"}
# Tools and the model's name are read apart. Whether an answer streams depends on who reads it, not on the file.
_NOT_SENT = frozenset(("tools", "stream", "streamoptions", "additionalproperties", "extrabody", *map(fold, _ID_KEYS)))
_CLIENT_OPTIONS = frozenset(("timeout", "extraheaders", "extraquery"))
_NAMED_OUTRIGHT = re.compile(r"(?!ft:)\w+[:/].*|large|small|vision|reasoning|embeddings")


def is_first_generation(model: Field) -> bool:
    return not model.text and not model.get("id", "provider", "apiType", "options") and not _connects(model)


def _connects(model: Field) -> bool:
    return isinstance(model.get("connection").value, dict)


def read_model(model: Field, defaults: dict[str, Any], unsupported: list[str]) -> dict[str, Any]:
    """`defaults` come from `prompty.json`."""
    own = model.get("connection") if _connects(model) else model.get("configuration")
    given = {key: field.value for key, field in own.items() if field}
    # The defaults' key and endpoint are of no use to another provider, and must not reach it.
    alike = _provider(own.get("type")) in ("", _provider(Field(defaults).get("type")) or "azure")
    connection = own.becomes(defaults | given if alike else given)
    spec: dict[str, Any] = {}
    if name := _name(model, own, connection):
        spec["model"] = name
    api = model.get("apiType", "api")
    if api.word not in _APIS:
        unsupported.append(f"the API '{api.text}'")
    elif _APIS[api.word] != "chat":
        spec["api"] = _APIS[api.word]
    if model.get("response").word not in ("", "first"):
        unsupported.append(f"'response: {model.get('response').text}', as a run gives one answer")
    if fields := _connection(connection, unsupported):
        spec["connection"] = connection.becomes(fields)
    return spec | read_options(model.get("options", "parameters"), unsupported)


def _provider(field: Field) -> str:
    return _PROVIDERS.get(field.word, field.text if "${" in field.text else field.text.lower())


def _name(model: Field, own: Field, connection: Field) -> Field | None:
    places = (
        model if model.text else model.get("id", *_ID_KEYS),
        model.get("parameters").get(*_ID_KEYS),
        own.get(*_ID_KEYS),
        own.get("name") if not own.get("kind") else Field(None),
        connection.get(*_ID_KEYS),
    )
    name = next((place for place in places if place.text), Field(None, model.at))
    provider = _provider(model.get("provider") or connection.get("type"))
    endpoint = connection.get(*_CONNECTION_KEYS["endpoint"]).text
    if not provider:
        azure_keys = connection.get("azure_deployment", "azure_endpoint") or model.get("azure_deployment")
        if azure_keys or connection.get("kind").word == "foundry" or ".openai.azure.com" in endpoint:
            provider = "azure"
        elif not name or (not endpoint and _NAMED_OUTRIGHT.fullmatch(name.text)):
            return name.becomes(name.text) if name else None
        else:
            provider = "anthropic" if name.text.startswith("claude") and not endpoint else "openai"
    variable = "AZURE_OPENAI_DEPLOYMENT" if provider == "azure" else re.sub(r"\W", "_", provider).upper() + "_MODEL"
    return name.becomes(f"{provider}:{name.text or '${env:' + variable + '}'}")


def _connection(connection: Field, unsupported: list[str]) -> dict[str, Any]:
    fields: dict[str, Any] = texts(**{key: connection.get(*names) for key, names in _CONNECTION_KEYS.items()})
    kind = connection.get("kind")
    if kind.word not in _SIGN_IN:
        unsupported.append(f"a connection of kind '{kind.text}'")
        return {}
    unsupported += [f"'{key}' of the connection" for key, _ in connection.items() if key not in _READ_FROM_CONNECTION]
    if kind.word == "foundry" and "endpoint" in fields:
        # A project's address names its resource, and that is what serves the deployments.
        fields["endpoint"] = fields["endpoint"].becomes(re.sub(r"/api/projects/.*", "", fields["endpoint"].text))
    return fields if _SIGN_IN[kind.word] == "key" else {"kind": _SIGN_IN[kind.word], **fields}


def read_options(options: Field, unsupported: list[str]) -> dict[str, Any]:
    """An option with no key of its own in a spec goes to the provider as it is."""
    spec: dict[str, Any] = {}
    extra: dict[str, Any] = dict(options.get("extra_body").items())
    for key, field in (*options.get("additionalProperties").items(), *options.items()):
        word = fold(key)
        if not field or field.value == [] or word in _NOT_SENT:
            continue
        if word in _CLIENT_OPTIONS:
            unsupported.append(f"the option '{key}'")
        elif (name := _OPTIONS.get(word)) is None:
            extra[key] = field
        elif _out_of_range(name, field.value):
            extra["max_tokens" if name == "maxTokens" else re.sub("([A-Z])", r"_\1", name).lower()] = field
        elif name == "responseFormat" and field.text:
            spec[name] = field.becomes({"type": field.text})
        elif isinstance(field.value, str) and name not in _TEXT_OPTIONS:
            spec[name] = field.becomes(read_scalar(re.sub(r"^[\d_]+$", lambda n: n[0].replace("_", ""), field.text)))
        else:
            spec[name] = field
    return spec | ({"extraBody": extra} if extra else {})


def _out_of_range(name: str, value: Any) -> bool:
    """Such a value is for the provider to judge: some take `max_tokens: -1` for no limit."""
    rule = load_schema("spec")["$defs"]["task"]["properties"][name]
    if isinstance(value, int | float):
        return not rule.get("minimum", value) <= value <= rule.get("maximum", value)
    return value not in rule.get("enum", [value]) and "${" not in str(value)
