"""OpenAI's files and batches API, through litellm, under the same rule on keys as any call."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import IO, Any

import httpx

from promptc.errors import InputError, RunError
from promptc.models.arguments import call_arguments, cannot_honour, extra_body
from promptc.models.replies import no_choices, read_reply
from promptc.models.route import Route, find_route
from promptc.models.runtime import load_litellm, silent_log
from promptc.models.wire import Exchange, merged
from promptc.request import Reply, Request
from promptc.settings import Settings

MOST_REQUESTS = 50_000
MOST_BYTES = 200_000_000
PRICE_SHARE = 0.5
_ENDPOINT = "/v1/chat/completions"
_ENDED = ("completed", "failed", "expired", "cancelled")
_SEARCHED_PAGES = 20


@dataclass(frozen=True)
class Standing:
    """How far a provider is with a batch."""

    status: str
    files: tuple[str, ...]
    """Those that hold its answers and its errors."""
    cause: str
    """Why the provider turned the whole batch down."""

    @property
    def ended(self) -> bool:
        return self.status in _ENDED


class BatchApi:
    def __init__(self, request: Request, settings: Settings) -> None:
        """`request` is any one of the batch's, as all have the same model and connection."""
        self.route: Route = find_route(request, settings)
        self._settings, self._litellm = settings, load_litellm()
        if self.route.provider != "openai" or request.api != "chat":
            raise InputError(f"--provider-batch serves only the chat API of openai: models, not {self.route.model}")

    def line(self, name: str, request: Request) -> bytes:
        """A request as a line of the input file."""
        route, litellm = self.route, self._litellm
        arguments = call_arguments(request, route)
        messages = arguments.pop("messages")
        try:
            options = litellm.get_optional_params(model=route.name, custom_llm_provider="openai", **arguments)
        except litellm.UnsupportedParamsError as error:
            raise cannot_honour(route, f"a setting: {error.message.partition('. ')[0]}") from None
        options.pop("stream", None)
        extra = options.pop("extra_body", None) or {}
        body = merged(
            {"model": route.name, "messages": messages, **options, **extra}, extra_body(request, route, self._settings)
        )
        line = {"custom_id": name, "method": "POST", "url": _ENDPOINT, "body": body}
        return json.dumps(line, ensure_ascii=False).encode(errors="replace") + b"\n"

    def reply(self, result: Mapping[str, Any], request: Request) -> Reply:
        """The answer in a line of an output or error file."""
        route, response = self.route, result.get("response") or {}
        body = response.get("body") or {}
        if result.get("error") or response.get("status_code") != 200:
            error = result.get("error") or body.get("error") or {}
            what = error.get("code") or f"HTTP {response.get('status_code')}"
            raise RunError(f"{route.model} failed with {what}: {error.get('message', 'no reason given')}")
        if not body.get("choices"):
            raise no_choices(route)
        exchange = Exchange(route, {}, httpx.Response(200), received=[json.dumps(body).encode()])
        reply = read_reply(self._litellm.ModelResponse(**body), request, exchange, self._litellm)
        cost = reply.usage.cost
        return replace(reply, usage=replace(reply.usage, cost=cost and cost * PRICE_SHARE))

    async def upload(self, lines: IO[bytes]) -> str:
        file = await self._call("acreate_file", file=("rows.jsonl", lines, "application/jsonl"), purpose="batch")
        return str(file.id)

    async def start(self, file: str) -> str:
        batch = await self._call("acreate_batch", completion_window="24h", endpoint=_ENDPOINT, input_file_id=file)
        return str(batch.id)

    async def find(self, file: str) -> str | None:
        """The recent batch that was started from this file."""
        after = None
        for _ in range(_SEARCHED_PAGES):
            page = await self._call("alist_batches", limit=100, after=after)
            for batch in page.data:
                if batch.input_file_id == file:
                    return str(batch.id)
            if not page.data or not page.has_more:
                break
            after = page.data[-1].id
        return None

    async def standing(self, batch: str) -> Standing:
        found = await self._call("aretrieve_batch", batch_id=batch)
        causes = [str(error.message) for error in (found.errors and found.errors.data) or ()]
        files = tuple(file for file in (found.output_file_id, found.error_file_id) if file)
        return Standing(found.status, files, self._settings.scrub("; ".join(causes[:3])))

    async def download(self, file: str, into: IO[bytes]) -> None:
        content = await self._call("afile_content", file_id=file, stream=True)
        try:
            async for piece in content.stream_iterator:
                into.write(piece)
        except Exception as error:
            raise self._explained(error) from None

    async def _call(self, function: str, **arguments: Any) -> Any:
        route = self.route
        # The wrapper would price a finished batch by downloading its results again, in the background.
        call = getattr(self._litellm, function).__wrapped__
        try:
            return await call(
                custom_llm_provider="openai",
                api_base=route.endpoint,
                # Given none, litellm would send a key that it finds in the environment.
                api_key=route.key or "no-key",
                extra_headers=dict(route.headers),
                # A request to start a batch may have worked though it seemed to fail, and a second is paid for too.
                max_retries=0 if function == "acreate_batch" else self._settings.option("retries", 3),
                litellm_logging_obj=silent_log(route.name, [], function),
                **arguments,
            )
        except Exception as error:  # litellm passes on the exceptions of several libraries.
            raise self._explained(error) from None

    def _explained(self, error: Exception) -> RunError:
        route, status = self.route, getattr(error, "status_code", None)
        if status == 401:
            # A provider's message may quote both ends of the key.
            return RunError(f"the batch API of {route.host} refused the key from {route.key_name} (HTTP 401)")
        kind = GoneError if status == 404 else RunError
        return kind(self._settings.scrub(f"the batch API of {route.host} failed: {str(error)[:400]}"))


class GoneError(RunError):
    """The provider has no such file or batch."""
