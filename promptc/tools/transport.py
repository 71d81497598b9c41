"""HTTP for the tools: bounded in time and size, with keys kept to the host that they were meant for."""

import asyncio
import ssl
from collections.abc import Awaitable, Callable, Mapping
from functools import cache
from http.cookiejar import CookieJar, DefaultCookiePolicy
from typing import Any
from urllib.parse import quote

import httpx

from promptc.errors import InputError, RunError
from promptc.settings.hosts import site_of
from promptc.tools.context import ToolContext

MEGABYTE = 1024 * 1024
MOST_REDIRECTS = 10
SECONDS = 30.0

_ATTEMPTS = 3
_LONGEST_WAIT = 60.0
# Other encodings, and stacked ones, can turn one small chunk into gigabytes before it is counted.
_ENCODINGS = ("", "identity", "none", "gzip", "deflate")


@cache
def _certificates() -> ssl.SSLContext:
    return httpx.create_ssl_context()


def open_client(*, proxies: bool = True) -> httpx.AsyncClient:
    headers = {"User-Agent": "promptc", "Accept-Encoding": "gzip"}
    # Cookies ignore ports, so a jar would carry one service's session to another.
    no_cookies = CookieJar(DefaultCookiePolicy(allowed_domains=()))
    return httpx.AsyncClient(
        headers=headers, cookies=no_cookies, timeout=SECONDS, verify=_certificates(), trust_env=proxies
    )


async def run_client(context: ToolContext) -> httpx.AsyncClient:
    """One pool of connections for the whole run."""
    return await context.shared("http", open_client)


def web_url(text: str, base: httpx.URL | None = None) -> httpx.URL:
    """An http or https address, which may be relative to `base`."""
    try:
        url = base.join(text.strip()) if base else httpx.URL(text.strip())
        if site_of(f"{url.scheme}://{url.netloc.decode()}") and (url.port or 0) in range(65536):
            return url
    except (httpx.InvalidURL, ValueError):
        pass
    raise InputError(f"'{text[:200]}' is not an http or https address")


def same_origin(one: httpx.URL, other: httpx.URL) -> bool:
    return (one.scheme, one.host, one.port) == (other.scheme, other.host, other.port)


def segment(value: object) -> str:
    """A value as exactly one segment of a path."""
    text = str(value)
    # Servers resolve these even when they are escaped.
    if text in ("", ".") or ".." in text.replace("\\", "/").split("/"):
        raise InputError(f"'{text}' cannot be part of an address")
    return quote(text, safe="")


def checked_headers(headers: Mapping[str, str]) -> dict[str, str]:
    """Refuses a value that cannot be sent, here because the HTTP library's own error would quote it."""
    for name, value in headers.items():
        if not (value.isascii() and value.strip().isprintable()):
            raise InputError(f"the value for the {name} header holds a line break or a character that is not ASCII")
    return {name: value.strip() for name, value in headers.items()}


async def exchange(client: httpx.AsyncClient, request: httpx.Request, limit: int) -> httpx.Response:
    """Sends one request, and reads at most `limit` bytes of the answer. Follows no redirect."""
    host = request.headers["Host"]
    response = await client.send(request, stream=True)
    try:
        if (encoding := response.headers.pop("Content-Encoding", "")).lower() not in _ENCODINGS:
            raise RunError(f"{host} answered in the encoding '{encoding}', which was not asked for")
        headers = response.headers.copy()
        response.headers["Content-Encoding"] = encoding
        body = bytearray()
        async for chunk in response.aiter_bytes():
            body += chunk
            if len(body) > limit:
                raise RunError(f"the answer from {host} is over the limit of {limit // MEGABYTE} MB")
    finally:
        await response.aclose()
    return httpx.Response(response.status_code, headers=headers, content=bytes(body), request=request)


def unreachable(url: httpx.URL, error: Exception) -> RunError:
    cause = "it took too long" if isinstance(error, TimeoutError | httpx.TimeoutException) else str(error)
    return RunError(f"no answer from {url.netloc.decode()}: {cause or 'the connection broke'}")


async def send(
    client: httpx.AsyncClient,
    method: str,
    url: httpx.URL,
    headers: Mapping[str, str],
    *,
    limit: int = 20 * MEGABYTE,
    **body: Any,
) -> httpx.Response:
    """Sends a request and follows redirects within its origin. One that leads elsewhere is returned as it is."""
    headers = checked_headers(headers)
    try:
        async with asyncio.timeout(2 * SECONDS):
            for _ in range(MOST_REDIRECTS + 1):
                response = await exchange(client, client.build_request(method, url, headers=headers, **body), limit)
                if not response.has_redirect_location:
                    return response
                target = web_url(response.headers["Location"], url)
                if not same_origin(url, target) or (method != "GET" and response.status_code < 307):
                    return response
                url = target
    except (httpx.HTTPError, httpx.InvalidURL, TimeoutError) as error:
        raise unreachable(url, error) from None
    raise RunError(f"{url.netloc.decode()} redirects more than {MOST_REDIRECTS} times")


def retry_after(response: httpx.Response) -> float | None:
    value = response.headers.get("Retry-After", "")
    return float(value) if value.isdecimal() else None


def backoff(response: httpx.Response, attempt: int) -> float | None:
    """The seconds to wait before a request that is safe to repeat is sent again, or None when that cannot help."""
    if response.status_code not in (429, 500, 502, 503, 504):
        return None
    asked = retry_after(response)
    return 2.0**attempt if asked is None else asked


async def with_retries(
    attempt: Callable[[], Awaitable[httpx.Response]],
    wait_for: Callable[[httpx.Response, int], float | None],
    on_note: Callable[[str], None],
) -> httpx.Response:
    """The first answer that is not worth waiting on, or the last one."""
    for number in range(_ATTEMPTS - 1):
        response = await attempt()
        wait = wait_for(response, number)
        if wait is None or wait > _LONGEST_WAIT:
            return response
        on_note(f"{response.url.host} answered {response.status_code}; trying again in {wait:.0f} s")
        await asyncio.sleep(wait)
    return await attempt()


def json_of(response: httpx.Response) -> Any:
    """The data of an answer, or None when it is not JSON."""
    try:
        return response.json()
    except (ValueError, RecursionError):
        return None
