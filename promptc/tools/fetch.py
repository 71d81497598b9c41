"""The `fetch` tool: a public web page as Markdown."""

import asyncio
import re
import socket
from collections.abc import Sequence

import httpx

from promptc.errors import InputError, RunError
from promptc.settings.hosts import is_listed
from promptc.tools.addresses import is_public
from promptc.tools.context import ToolContext
from promptc.tools.transport import MEGABYTE, MOST_REDIRECTS, SECONDS, exchange, open_client, unreachable, web_url

LARGEST_PAGE = 5 * MEGABYTE
_ACCEPT = "text/markdown, text/html;q=0.9, text/*;q=0.8, */*;q=0.5"
_HTML = ("text/html", "application/xhtml+xml")
_TEXT_ENDINGS = ("json", "xml", "yaml", "javascript", "toml")
_CONNECT_SECONDS = 8.0
_META_CHARSET = re.compile(rb"""<meta\s[^>]*charset=["']?([\w-]+)""", re.IGNORECASE)


async def fetch(context: ToolContext, url: str) -> str:
    allowed = context.settings.user_option("allowedFetchHosts", ())
    target = web_url(url)
    try:
        async with asyncio.timeout(SECONDS):
            for _ in range(MOST_REDIRECTS + 1):
                response = await _get(target, await _checked_addresses(target, allowed))
                if not response.has_redirect_location:
                    return await asyncio.to_thread(_page_text, response, target)
                target = web_url(response.headers["Location"], target)
    except (httpx.HTTPError, httpx.InvalidURL, OSError, UnicodeError) as error:
        raise unreachable(target, error) from None
    raise RunError(f"{url} redirects more than {MOST_REDIRECTS} times")


async def _checked_addresses(url: httpx.URL, allowed: Sequence[str]) -> list[str]:
    if url.userinfo:
        raise InputError("an address with a user name or password is not fetched")
    found = await asyncio.get_running_loop().getaddrinfo(url.raw_host.decode(), None, type=socket.SOCK_STREAM)
    addresses = list(dict.fromkeys(str(entry[4][0]) for entry in found))
    host = url.netloc.decode()
    if all(map(is_public, addresses)) or is_listed(f"{url.scheme}://{host}", allowed):
        return addresses
    raise InputError(
        f"{host} is not a public address",
        hint="to allow it, add it to allowedFetchHosts in your own promptc.yaml, not the workspace's",
    )


async def _get(url: httpx.URL, addresses: list[str]) -> httpx.Response:
    """Connects to a checked address, never to the name: a second look-up, or a proxy's, could answer otherwise."""
    async with open_client(proxies=False) as client:
        request = client.build_request(
            "GET",
            url.copy_with(host=addresses[0]),
            headers={"Host": url.netloc.decode(), "Accept": _ACCEPT},
            timeout=httpx.Timeout(SECONDS, connect=_CONNECT_SECONDS),
            extensions={"sni_hostname": url.raw_host.decode()},
        )
        try:
            return await exchange(client, request, LARGEST_PAGE)
        except (httpx.ConnectError, httpx.ConnectTimeout):
            if len(addresses) == 1:
                raise
    return await _get(url, addresses[1:])


def _page_text(response: httpx.Response, url: httpx.URL) -> str:
    if not response.is_success:
        raise RunError(f"{url} answered {response.status_code} {response.reason_phrase}")
    kind = response.headers.get("Content-Type", "").partition(";")[0].strip().lower()
    if kind in _HTML:
        return _markdown(_decoded(response, url), url)
    if kind.startswith("text/") or kind.endswith(_TEXT_ENDINGS):
        return _decoded(response, url)
    raise RunError(f"{url} is {kind or 'of no stated type'}, not a page of text")


def _decoded(response: httpx.Response, url: httpx.URL) -> str:
    declared = _META_CHARSET.search(response.content[:1024])
    charset = response.charset_encoding or (declared[1].decode() if declared else "utf-8")
    try:
        return response.content.decode(charset, "replace").removeprefix("\ufeff")
    except (LookupError, ValueError):
        raise RunError(f"{url} is in the unknown encoding '{charset}'") from None


def _markdown(html: str, url: httpx.URL) -> str:
    from html_to_markdown import ConversionError, ConversionOptions, PreprocessingOptions, convert

    # Menus would use up the result's tokens before the text begins, but some sites put a whole page in a form.
    cleaning = PreprocessingOptions(remove_navigation=True, remove_forms=False)
    options = ConversionOptions(
        base_url=str(url),
        preprocessing=cleaning,
        extract_metadata=False,
        compact_tables=True,
        inline_data_media="alt_text_only",
    )
    try:
        markdown = convert(html, options).content
    except (ConversionError, RuntimeError, ValueError) as error:
        raise RunError(f"{url} cannot be read as HTML: {error}") from None
    return (markdown or "").strip() or "The page has no text. It may need JavaScript, which fetch does not run."
