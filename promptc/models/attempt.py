"""One attempt at a call: the only place where litellm is asked for an answer."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import httpx

from promptc.errors import RunError
from promptc.models.providers import LOCAL
from promptc.models.replies import check_finish
from promptc.models.route import Route
from promptc.models.runtime import load_litellm, silent_log
from promptc.models.wire import http_handler
from promptc.request import Request

_FUNCTIONS = {
    "chat": "acompletion",
    "responses": "acompletion",
    "completion": "acompletion",
    "embedding": "aembedding",
    "image": "aimage_generation",
}
# Given none, litellm would send a key that it finds in the environment. The wire takes this one out again.
_NO_KEY = "no-key"
_CONNECT_SECONDS = 10
_ON_PLAIN_HTTP = ("openai", "anthropic", "gemini", "ollama_chat", "lm_studio")


async def attempt(
    request: Request, route: Route, arguments: dict[str, Any], timeout: float, on_text: Callable[[str], None] | None
) -> Any:
    """litellm's response. A stream is gathered into one."""
    litellm = load_litellm()
    kind = _FUNCTIONS[request.api]
    if route.provider == "ollama_chat":
        # About a model that it does not list, litellm would ask a server on this machine, whatever the endpoint.
        for name in (route.name, route.name.partition(":")[0]):
            litellm.model_cost.setdefault(f"ollama/{name}", {"litellm_provider": "ollama", "mode": "chat"})
        if request.api == "embedding":
            route = replace(route, provider="ollama")
    if request.api == "completion":
        # litellm gives the answers of these as chat messages.
        route = replace(route, provider="azure_text" if route.provider == "azure" else "text-completion-openai")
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
    if request.api == "chat" and route.provider == "openai":
        # `acompletion` only sends this through a thread, in case a provider's set-up blocks. This one's does not.
        kind, arguments["acompletion"] = "completion", True
    # The wrapper adds caching, budgets, retries and callbacks, which take as long as the rest of the call.
    function = getattr(litellm.images.main if request.api == "image" else litellm.main, kind)
    # The embedded model may have to be fetched first, and it cannot hang on a network.
    patience = None if route.provider == LOCAL else timeout
    async with asyncio.timeout(patience) as clock:
        response = getattr(function, "__wrapped__", function)(**arguments)
        # A mock response is there at once.
        response = await response if asyncio.iscoroutine(response) else response
        if not on_text:
            return response
        chunks = []
        try:
            async for chunk in response:
                if patience:
                    clock.reschedule(asyncio.get_running_loop().time() + patience)
                chunks.append(chunk)
                for choice in chunk.choices[:1]:
                    if choice.delta.content:
                        on_text(choice.delta.content)
                    check_finish(choice, request, route)
        finally:
            await response.aclose()
    # litellm ends a stream that broke off with a "stop" of its own.
    if not (response.received_finish_reason or response.intermittent_finish_reason):
        raise RunError(f"the answer of {route.model} was cut short: the stream ended early")
    return litellm.stream_chunk_builder(chunks, arguments["messages"])


def _destination(request: Request, route: Route, timeout: float) -> dict[str, Any]:
    if route.provider == LOCAL:
        return {}
    fields = {
        "api_base": route.endpoint or None,
        "api_key": route.key or (_NO_KEY if route.keyed else None),
        "api_version": route.api_version,
        "timeout": httpx.Timeout(timeout, connect=min(timeout, _CONNECT_SECONDS)),
        "max_retries": 0,
        "client": http_handler() if request.api == "chat" and route.provider in _ON_PLAIN_HTTP else None,
    }
    return {name: value for name, value in fields.items() if value is not None}
