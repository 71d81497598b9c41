"""One attempt at a call: the only place where litellm is asked for an answer."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import httpx

from promptc.errors import RunError
from promptc.models.providers import LOCAL
from promptc.models.replies import check_finish, refusal_in, refused
from promptc.models.route import Route
from promptc.models.runtime import http_handler, load_litellm, silent_log
from promptc.request import Request

_FUNCTIONS = {
    "chat": "acompletion",
    "responses": "acompletion",
    "completion": "atext_completion",
    "embedding": "aembedding",
    "image": "aimage_generation",
}
# Given none, litellm would send a key that it finds in the environment. The wire takes this one out again.
_NO_KEY = "no-key"
_CONNECT_SECONDS = 10


async def attempt(
    request: Request, route: Route, arguments: dict[str, Any], timeout: float, on_text: Callable[[str], None] | None
) -> Any:
    """litellm's response. A stream is gathered into one."""
    litellm = load_litellm()
    kind = _FUNCTIONS[request.api]
    if route.provider == "ollama_chat":
        # About a model that it does not list, litellm would ask a server on this machine, whatever the endpoint.
        litellm.model_cost.setdefault(f"ollama/{route.name}", {"litellm_provider": "ollama", "mode": "chat"})
        if request.api not in ("chat", "responses"):
            route = replace(route, provider="ollama")
    model = f"{route.provider}/{'responses/' if request.api == 'responses' else ''}{route.name}"
    arguments = {
        **arguments,
        "model": model,
        "custom_llm_provider": route.provider,
        "litellm_logging_obj": silent_log(model, arguments.get("messages", []), kind, on_text is not None),
        **_destination(request, route, timeout),
    }
    if on_text:
        arguments |= {"stream": True, "stream_options": {"include_usage": True}}
    # The wrapper adds caching, budgets, retries and callbacks, which take as long as the rest of the call.
    function = getattr(litellm.images.main if request.api == "image" else litellm.main, kind)
    # The embedded model may have to be fetched first, and it cannot hang on a network.
    patience = None if route.provider == LOCAL else timeout
    async with asyncio.timeout(patience) as clock:
        response = await getattr(function, "__wrapped__", function)(**arguments)
        if not on_text:
            return response
        chunks, refusal = [], ""
        try:
            async for chunk in response:
                if patience:
                    clock.reschedule(asyncio.get_running_loop().time() + patience)
                chunks.append(chunk)
                for choice in chunk.choices[:1]:
                    refusal += refusal_in(choice.delta)
                    if choice.delta.content:
                        on_text(choice.delta.content)
                    check_finish(choice, request, route)
        finally:
            await response.aclose()
    if refusal:
        raise refused(route, refusal)
    # litellm ends a stream that broke off with a "stop" of its own.
    if not (response.received_finish_reason or response.intermittent_finish_reason):
        raise RunError(f"the answer of {route.model} was cut short: the stream ended early")
    return litellm.stream_chunk_builder(chunks, arguments["messages"])


def _destination(request: Request, route: Route, timeout: float) -> dict[str, Any]:
    if route.provider == LOCAL:
        return {}
    on_sdk = route.provider == "azure" if request.api == "chat" else request.api != "responses"
    on_sdk = on_sdk and (route.provider != "gemini")
    fields = {
        "api_base": route.endpoint or None,
        "api_key": route.key or (_NO_KEY if route.keyed else None),
        "api_version": route.api_version,
        "timeout": httpx.Timeout(timeout, connect=min(timeout, _CONNECT_SECONDS)),
        "max_retries": 0,
        # Routes through OpenAI's SDK reach the same transport by `litellm.aclient_session`.
        "client": None if on_sdk else http_handler(),
    }
    return {name: value for name, value in fields.items() if value is not None}
