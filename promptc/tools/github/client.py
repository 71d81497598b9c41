"""GitHub's REST API, for one repository: paging, rate limits and errors."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any

import httpx

from promptc.errors import RunError
from promptc.settings import Credential, Settings
from promptc.tools import transport
from promptc.tools.context import ToolContext
from promptc.tools.github.repository import find_repository
from promptc.workspace import Workspace

Json = dict[str, Any]

_PAGE_SIZE = 100
_MOST_PAGES = 100
_LARGEST_DOWNLOAD = 64 * transport.MEGABYTE
# GitHub limits concurrent requests, and `each` could start hundreds.
_AT_ONCE = 8


class GitHubError(RunError):
    def __init__(self, message: str, status: int, hint: str) -> None:
        super().__init__(message, hint=hint)
        self.status = status


@dataclass(frozen=True)
class GitHub:
    """A path is relative to the repository, or to the API's root when it starts with a slash."""

    repository: str
    credential: Credential
    settings: Settings
    on_note: Callable[[str], None]
    http: httpx.AsyncClient
    turns: asyncio.Semaphore

    async def get(self, path: str, **query: Any) -> Any:
        return _data(await self._send("GET", self._url(path, query)))

    async def change(self, method: str, path: str, body: Json | None = None) -> None:
        await self._send(method, self._url(path, {}), json=body)

    async def collect(
        self, path: str, count: int | None = None, *, key: str = "", keep: Callable[[Json], bool] = bool, **query: Any
    ) -> list[Json]:
        """The first `count` items of a list, or all. `key` names the field in which some lists are wrapped."""
        size = min(count, _PAGE_SIZE) if count and keep is bool else _PAGE_SIZE
        url = self._url(path, query | {"per_page": size})
        found: list[Json] = []
        for _ in range(_MOST_PAGES):
            response = await self._send("GET", url)
            page = _data(response)
            items = page.get(key) if isinstance(page, dict) else page
            if not isinstance(items, list):
                raise RunError(f"GitHub's answer for {url.path} is not a list")
            found += filter(keep, items)
            if "next" not in response.links or (count and len(found) >= count):
                return found[:count]
            following = transport.web_url(response.links["next"]["url"], url)
            if not transport.same_origin(url, following):
                raise RunError(f"GitHub's next page is on another host, {following.netloc.decode()}, and was not read")
            url = following
        raise RunError(f"GitHub's list of {path} is longer than {_MOST_PAGES} pages", hint="narrow it with a filter")

    async def download(self, path: str) -> bytes:
        """GitHub redirects a download to a signed address on a storage host, which must not see the token."""
        response = await self._send("GET", self._url(path, {}), may_redirect=True, limit=_LARGEST_DOWNLOAD)
        if response.has_redirect_location:
            url = transport.web_url(response.headers["Location"], response.url)
            response = await transport.send(self.http, "GET", url, {}, limit=_LARGEST_DOWNLOAD)
            if not response.is_success:
                message = f"{url.host} answered {response.status_code} for GitHub's {path}; it may have expired"
                raise GitHubError(message, response.status_code, "")
        return response.content

    def _url(self, path: str, query: Json) -> httpx.URL:
        path = path if path.startswith("/") else f"/repos/{self.repository}/{path}"
        url = transport.web_url(self.credential.endpoint.rstrip("/") + path)
        return url.copy_merge_params({name: value for name, value in query.items() if value not in (None, "")})

    async def _send(self, method: str, url: httpx.URL, may_redirect: bool = False, **options: Any) -> httpx.Response:
        headers = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
        if self.credential.key:
            headers["Authorization"] = f"Bearer {self.credential.key}"
        async with self.turns:
            response = await transport.with_retries(
                lambda: transport.send(self.http, method, url, headers, **options), _wait, self.on_note
            )
        if response.is_success or (may_redirect and response.has_redirect_location):
            return response
        raise self._error(response)

    def _error(self, response: httpx.Response) -> GitHubError:
        status, data = response.status_code, transport.json_of(response)
        said = [data.get("message"), data.get("errors")] if isinstance(data, dict) else []
        cause = " ".join(str(part) for part in said if part)[:500] or response.reason_phrase
        hint = ""
        if (wait := _rate_limit_wait(response)) is not None:
            hint = f"the rate limit lifts in {wait / 60:.0f} min"
            hint += "" if self.credential.key else "; GITHUB_TOKEN gives a higher one"
        elif response.has_redirect_location:
            hint = "its redirect was not followed; check GITHUB_API_URL and GITHUB_REPOSITORY"
        elif status in (401, 403, 404) and not self.credential.key:
            hint = "logs and private repositories need GITHUB_TOKEN"
        elif status in (401, 403):
            needed = response.headers.get("X-Accepted-GitHub-Permissions")
            hint = f"{self.credential.key_name} needs {needed}" if needed else f"check {self.credential.key_name}"
        message = f"GitHub answered {status} to {response.request.method} {response.url.path}: {cause}"
        return GitHubError(self.settings.scrub(message), status, hint)


@asynccontextmanager
async def open_github(
    workspace: Workspace, settings: Settings, on_note: Callable[[str], None]
) -> AsyncIterator[GitHub]:
    credential = settings.credential(["GITHUB_TOKEN", "GH_TOKEN"], ["GITHUB_API_URL"], "https://api.github.com")
    repository = find_repository(workspace, settings)
    async with transport.open_client() as http:
        yield GitHub(repository, credential, settings, on_note, http, asyncio.Semaphore(_AT_ONCE))


async def connect(context: ToolContext) -> GitHub:
    return await context.shared("github", lambda: open_github(context.workspace, context.settings, context.note))


def pick(item: Json, *names: str) -> Json:
    """GitHub's objects are mostly addresses that a model has no use for."""
    return {name: item.get(name) for name in names}


def _data(response: httpx.Response) -> Any:
    data = transport.json_of(response)
    if not isinstance(data, dict | list):
        raise RunError(f"the answer from {response.url.host} is not GitHub's JSON", hint="check GITHUB_API_URL")
    return data


def _wait(response: httpx.Response, attempt: int) -> float | None:
    limited = _rate_limit_wait(response)
    # After a server's error a write may have been made all the same.
    return transport.backoff(response, attempt) if limited is None and response.request.method == "GET" else limited


def _rate_limit_wait(response: httpx.Response) -> float | None:
    if response.status_code not in (403, 429):
        return None
    if (asked := transport.retry_after(response)) is not None:
        return asked
    reset = response.headers.get("X-RateLimit-Reset", "")
    if response.headers.get("X-RateLimit-Remaining") == "0" and reset.isdecimal():
        return max(0.0, int(reset) + 1 - time.time())
    return 60.0 if response.status_code == 429 or "rate limit" in response.text.lower() else None
