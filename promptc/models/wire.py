"""The transport under litellm. It holds each request to the host and key that were decided, and notes the outcome."""

import asyncio
import json
import sys
from collections.abc import AsyncGenerator, AsyncIterator, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

import httpx

from promptc.errors import PromptcError, RunError

if TYPE_CHECKING:
    from promptc.models.route import Route

_KEY_HEADERS = ("authorization", "api-key", "x-api-key", "x-goog-api-key")


@dataclass
class Exchange:
    """One attempt at a call. litellm's exceptions differ by provider and hide the cause, so it is noted here."""

    route: "Route"
    extra_body: Mapping[str, Any]
    response: httpx.Response | None = None
    fault: httpx.HTTPError | PromptcError | None = None
    received: list[bytes] = field(default_factory=list)
    handling: BaseException | None = field(default_factory=sys.exception)
    """What the caller was already handling, which is no cause of this attempt's failure."""

    def body(self) -> str:
        """As much of the response as arrived."""
        content = b"".join(self.received)
        if self.response and "content-encoding" in self.response.headers:
            return httpx.Response(200, headers=self.response.headers, content=content).text
        return content.decode(errors="replace")


class _Tapped(httpx.AsyncByteStream):
    def __init__(self, stream: Any, received: list[bytes]) -> None:
        self.stream, self.received = stream, received

    async def __aiter__(self) -> AsyncIterator[bytes]:
        async for piece in self.stream:
            self.received.append(piece)
            yield piece

    async def aclose(self) -> None:
        await self.stream.aclose()


EXCHANGE: ContextVar[Exchange | None] = ContextVar("exchange", default=None)

_Pool = tuple[httpx.AsyncBaseTransport, AsyncGenerator[httpx.AsyncBaseTransport, None]]
_pools: dict[tuple[asyncio.AbstractEventLoop, str], _Pool] = {}


class _Wire(httpx.AsyncBaseTransport):
    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        transport = await _transport(request.url.scheme)
        exchange = EXCHANGE.get()
        # A GET fetches an image that a message names, or polls a job that the call began.
        if exchange is None or request.method != "POST":
            return await transport.handle_async_request(request)
        try:
            response = exchange.response = await transport.handle_async_request(_as_decided(request, exchange))
            response.stream = _Tapped(response.stream, exchange.received)
            if not response.is_success:
                await response.aread()
        except (httpx.HTTPError, PromptcError) as fault:
            exchange.fault = fault
            raise
        return response


class _NoCookies(httpx.Cookies):
    def extract_cookies(self, response: httpx.Response) -> None:
        """One client serves every host and key, so it keeps nothing from a response."""


# Redirects are not followed: httpx would carry any key header but Authorization to the new host.
CLIENT = httpx.AsyncClient(transport=_Wire(), trust_env=False, follow_redirects=False, timeout=None)
CLIENT._cookies = _NoCookies()


def install(litellm: Any) -> None:
    """Put this transport under each of litellm's routes. Many of them ignore a client that is passed in."""
    from litellm.llms.custom_httpx.http_handler import AsyncHTTPHandler

    theirs = AsyncHTTPHandler.client
    AsyncHTTPHandler.client = theirs.getter(lambda handler: CLIENT if EXCHANGE.get() else theirs.fget(handler))
    litellm.aclient_session = CLIENT
    # litellm would send `developer` as `system`, and to o3 `system` as `user`, which is not what `compile` showed.
    _keep_roles(litellm.OpenAIGPTConfig, "translate_developer_role_to_system_role")
    _keep_roles(litellm.AzureOpenAIConfig, "translate_developer_role_to_system_role")
    _keep_roles(litellm.OpenAIOSeriesConfig, "_with_provider_roles")


def _keep_roles(config: Any, method: str) -> None:
    theirs = getattr(config, method)

    def translate(self: Any, messages: Any, *details: Any, **named: Any) -> Any:
        exchange = EXCHANGE.get()
        keep = exchange and exchange.route.provider in ("openai", "azure")
        return messages if keep else theirs(self, messages, *details, **named)

    setattr(config, method, translate)


@cache
def http_handler() -> Any:
    """Spares litellm the making of a client that would not be used."""
    from litellm.llms.custom_httpx.http_handler import AsyncHTTPHandler

    return AsyncHTTPHandler(client=CLIENT)


async def close() -> None:
    """Close this loop's connections now. `asyncio.run` does so by itself when it ends."""
    for (loop, _), (_, keeper) in list(_pools.items()):
        if loop is asyncio.get_running_loop():
            await keeper.aclose()


def _as_decided(request: httpx.Request, exchange: Exchange) -> httpx.Request:
    route, url = exchange.route, request.url
    if route.endpoint and (url.scheme, url.host, url.port) != _site(route.endpoint):
        raise RunError(f"the request for {route.model} was about to go to {url.host}, not to {route.host}")
    if route.keyed:
        # litellm falls back on keys and tokens that it finds in the environment.
        key = None if "authorization" in route.headers else route.key
        for name in _KEY_HEADERS:
            value = request.headers.get(name)
            if value and not (key and key in value) and not (url.userinfo and value.startswith("Basic ")):
                del request.headers[name]
    request.headers.update(route.headers)
    if not exchange.extra_body:
        return request
    del request.headers["content-length"]
    body = merged(json.loads(request.content), exchange.extra_body)
    return httpx.Request("POST", url, headers=request.headers, json=body, extensions=request.extensions)


@lru_cache(maxsize=64)
def _site(endpoint: str) -> tuple[str, str, int | None]:
    url = httpx.URL(endpoint)
    return url.scheme, url.host, url.port


def merged(body: Any, extra: Any) -> Any:
    if isinstance(body, Mapping) and isinstance(extra, Mapping):
        return {**body, **{key: merged(body.get(key), value) for key, value in extra.items()}}
    return extra


async def _transport(scheme: str) -> httpx.AsyncBaseTransport:
    key = asyncio.get_running_loop(), scheme
    if key not in _pools:
        keeper = _keep_open(key)
        _pools[key] = await anext(keeper), keeper
    return _pools[key][0]


async def _keep_open(key: tuple[asyncio.AbstractEventLoop, str]) -> AsyncGenerator[httpx.AsyncBaseTransport, None]:
    """A generator, because finishing those is the one thing that a loop does for others as it shuts down."""
    from litellm.llms.custom_httpx.http_handler import AsyncHTTPHandler, get_ssl_configuration

    # Loading the certificates is the larger part of a first call to a plain HTTP server.
    tls = get_ssl_configuration() if key[1] == "https" else False
    choice = {"ssl_verify": tls} if isinstance(tls, bool) else {"ssl_context": tls}
    transport = AsyncHTTPHandler.create_async_transport(**choice) or httpx.AsyncHTTPTransport(verify=tls)
    try:
        yield transport
    finally:
        del _pools[key]
        await transport.aclose()
