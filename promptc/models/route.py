"""Where a request goes, and with which key."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from promptc.errors import InputError, suggest
from promptc.models.aliases import resolve_model, unserved
from promptc.models.providers import LOCAL, PREFIXES, PROVIDERS, Provider, provider_named, refuse_closed, split_model
from promptc.models.runtime import load_litellm
from promptc.request import Connection, Request
from promptc.settings import Settings, Value
from promptc.settings.hosts import host_of, same_site, site_of

_MODEL_NAME = re.compile(r"(?!.*(?:://|\.\.))[^\s?#\\%]+")
_AZURE = ("azure", "azure_ai")


@dataclass(frozen=True)
class Route:
    model: str
    """As the user would write it."""
    provider: str
    name: str
    endpoint: str = ""
    """Empty where litellm knows the provider's address and promptc does not."""
    endpoint_source: Value = field(default_factory=lambda: Value("", "spec"))
    """The endpoint with where it came from, which decides the keys that it may get."""
    key: str | None = field(default=None, repr=False)
    key_name: str = ""
    keyed: bool = True
    """`key` is the only credential that may be sent. Otherwise litellm signs in by itself, as it does for AWS."""
    entra: bool = False
    """A token from Microsoft Entra ID may go to the endpoint, and is still to be fetched."""
    api_version: str | None = None
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)

    @property
    def host(self) -> str:
        return host_of(self.endpoint) if self.endpoint else self.provider


def find_route(request: Request, settings: Settings) -> Route:
    """Applies the rule on where a key may go. Sends nothing."""
    route = _identify(request.model, settings)
    if route.provider == LOCAL:
        return route
    connection = request.connection or Connection()
    provider, litellms_key = _provider(route)
    keyed = provider.name in PROVIDERS or provider.name in load_litellm().openai_compatible_providers
    endpoint = _endpoint(connection, provider, settings)
    paired = settings.paired_with(endpoint)

    def released(value: Value) -> str:
        return settings.release(value, endpoint, provider.endpoint)

    def spelt(text: str | None) -> str | None:
        """A field of the connection. Each variable in it is as secret as a key, for all that promptc knows."""
        for reference in paired.references(text or ""):
            released(reference)
        return _plain(paired.expand(text or "").strip()) or None

    route = replace(route, endpoint=_address(endpoint.text, provider), keyed=keyed or connection.kind == "anonymous")
    route = replace(route, endpoint_source=endpoint)
    if not route.keyed:
        released(Value("", "user", f"your credentials for {provider.name}"))
    if organization := spelt(connection.organization):
        route = replace(route, headers={"openai-organization": organization})
    if provider.name in _AZURE:
        version = settings.find("AZURE_OPENAI_API_VERSION", "AZURE_API_VERSION") if provider.name == "azure" else None
        route = replace(route, api_version=spelt(connection.api_version) or (_plain(version.text) if version else None))
    if connection.kind == "anonymous":
        return route
    if connection.kind == "key":
        if key := spelt(connection.api_key):
            names = [value.name for value in paired.references(connection.api_key or "")]
            return _with_key(route, key, names[0] if names else "the spec's connection")
        if found := paired.find(*provider.key_names) or litellms_key:
            return _with_key(route, _plain(released(found)), found.name)
    if provider.name in _AZURE:
        if token := paired.find("AZURE_OPENAI_AD_TOKEN", "AZURE_AD_TOKEN"):
            return with_token(route, _plain(released(token)), token.name)
        # Microsoft's own clients send such a token over TLS only.
        if route.endpoint.lower().startswith("https:"):
            released(Value("", "user", "your Entra ID token"))
            return replace(route, entra=True, key_name=provider.key_names[0])
    if connection.kind == "entra":
        raise InputError(f"Entra ID needs an Azure model at an https address, and {route.model} is not one")
    if provider.endpoint.startswith("https:") and same_site(route.endpoint, provider.endpoint):
        hint = "set it in the environment or in .env, or choose another model"
        raise InputError(f"{route.model} needs a key, and {provider.key_names[0]} is not set", hint=hint)
    return replace(route, key_name=provider.key_names[0])


def with_token(route: Route, token: str, name: str) -> Route:
    return replace(route, key=token, key_name=name, headers={**route.headers, "authorization": f"Bearer {token}"})


def _with_key(route: Route, key: str, name: str) -> Route:
    # litellm would prefer a token in the environment to this key.
    headers = {"api-key": key} if route.provider == "azure" else {}
    return replace(route, key=key, key_name=name, headers={**route.headers, **headers})


def _identify(name: str, settings: Settings) -> Route:
    resolution = resolve_model(name, settings)
    if resolution.model is None:
        raise unserved(resolution.alias or name)
    model = settings.expand(resolution.model)
    provider, name = split_model(model)
    refuse_closed(model)
    if not _MODEL_NAME.fullmatch(name):
        hint = "write provider:model, and give an address in the provider's variable, such as OPENAI_BASE_URL"
        raise InputError(f"'{settings.scrub(model)}' is not a model id", hint=hint)
    if not provider:
        litellm = load_litellm()
        try:
            provider = litellm.get_llm_provider(name)[1].removeprefix("text-completion-")
        except litellm.BadRequestError:
            raise InputError(f"no provider is known for '{model}'", hint="write it as provider:model") from None
    if provider not in PROVIDERS and provider != LOCAL and provider not in load_litellm().provider_list:
        known = [*PROVIDERS, *PREFIXES, *(getattr(each, "value", each) for each in load_litellm().provider_list)]
        hint = suggest(provider, known) or f"put the provider first, as in ollama:{model} or openai:{model}"
        raise InputError(f"unknown provider '{provider}' in the model '{model}'", hint=hint)
    return Route(model, provider, name)


def _provider(route: Route) -> tuple[Provider, Value | None]:
    """The provider and, for those that only litellm knows, the key that it finds in the user's environment."""
    provider = provider_named(route.provider)
    if provider.name in PROVIDERS or provider.name not in load_litellm().openai_compatible_providers:
        return provider, None
    try:
        _, _, key, endpoint = load_litellm().get_llm_provider(f"{route.provider}/{route.name}")
    except Exception as error:  # Each provider raises a type of its own when a variable is missing.
        raise InputError(f"cannot use {route.model}: {error}") from None
    names = [name for name, value in os.environ.items() if key and value == key]
    own = Value(key, "user", names[0]) if names and "OPENAI_API_KEY" not in names else None
    return replace(provider, endpoint=endpoint or ""), own


def _endpoint(connection: Connection, provider: Provider, settings: Settings) -> Value:
    text = settings.expand(connection.endpoint or "").strip()
    if not text:
        found = settings.find(*provider.endpoint_names)
        if not found and not provider.endpoint and provider.name in (*_AZURE, "hosted_vllm", "litellm_proxy"):
            raise InputError(f"{provider.name} needs an endpoint", hint=f"set {provider.endpoint_names[0]}")
        return replace(found, text=_with_scheme(found)) if found else Value(provider.endpoint, "user")
    references = settings.references(connection.endpoint or "")
    endpoint = Value(text, "spec")
    # The host is the variable's own only if the spec's text around it did not change it.
    if references and text.startswith(references[0].text) and same_site(text, references[0].text):
        endpoint = replace(references.pop(0), text=text)
    for reference in references:
        settings.release(reference, endpoint, provider.endpoint)
    return endpoint


def _with_scheme(endpoint: Value) -> str:
    """Ollama's own variable is usually a bare host."""
    if endpoint.name != "OLLAMA_HOST" or "://" in endpoint.text:
        return endpoint.text
    return f"http://{endpoint.text}" + ("" if re.search(r":\d+$", endpoint.text) else ":11434")


def _address(endpoint: str, provider: Provider) -> str:
    if endpoint and not site_of(endpoint):
        raise InputError(f"the endpoint for {provider.name} is not an HTTP address", hint="write https://host/path")
    address = endpoint.rstrip("/")
    return address.removesuffix("/v1") if provider.name in ("anthropic", "ollama_chat") else address


def _plain(text: str) -> str:
    """litellm takes these prefixes as an order to look a secret up."""
    if text.startswith(("os.environ/", "oidc/")) or not (text.isascii() and text.isprintable()):
        hint = "it must be one line of ASCII text; write ${env:NAME} to use a variable"
        raise InputError("a key or another field of the connection cannot be sent", hint=hint)
    return text
