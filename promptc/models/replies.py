"""litellm's response as a Reply. An answer that is not whole is an error."""

import json
import re
from typing import Any

from promptc.errors import RunError
from promptc.models.catalog import catalog_entry, model_info
from promptc.models.prompted_tools import read_calls, text_of
from promptc.models.route import Route
from promptc.models.structured import is_wrapped, unwrapped
from promptc.models.wire import Exchange
from promptc.request import Reply, Request, ToolCall, Usage

_CARRIED = ("thinking_blocks", "reasoning_content", "reasoning_items")
_REFUSAL = re.compile(r'"refusal":\s*("(?:[^"\\]|\\.)*")')
_FINISH = re.compile(r'"finish_reason":\s*"(\w+)"')
# litellm reports each of these as "stop".
_FAILED_FINISHES = {
    *("error", "network_error", "abort", "insufficient_system_resource", "malformed_function_call"),
    *("malformed_response", "too_many_tool_calls", "unexpected_tool_call", "missing_thought_signature"),
}


def read_reply(response: Any, request: Request, exchange: Exchange, litellm: Any) -> Reply:
    route = exchange.route
    if request.api == "embedding":
        vectors = [item["embedding"] for item in sorted(response.data, key=lambda item: item["index"])]
        if len(vectors) != len(request.messages):
            raise RunError(f"{route.model} gave {len(vectors)} vectors for {len(request.messages)} texts")
        return Reply("", usage=_usage(response, "", request, route, litellm), data=vectors)
    if request.api == "image":
        return _images(response, route, litellm)
    _check_body(exchange)
    if not response.choices:
        raise no_choices(route)
    choice = response.choices[0]
    check_finish(choice, request, route)
    message = choice.message
    text = message.content or ""
    calls = tuple(ToolCall(c.id, c.function.name or "", c.function.arguments or "{}") for c in message.tool_calls or ())
    usage = _usage(response, text + "".join(call.arguments for call in calls), request, route, litellm)
    if request.prompted_tools and request.tools and not calls:
        text, calls = read_calls(text, request.tools, len(request.messages))
    if is_wrapped(request.schema, route.provider):
        text = unwrapped(text)
    carried = {name: value for name in _CARRIED if (value := getattr(message, name, None))}
    return Reply(text, calls, "tool_calls" if calls else "stop", usage, carried=carried)


def billed(response: Any, request: Request, route: Route, litellm: Any) -> Usage | None:
    """What the provider counted for a response that is no answer."""
    return (
        _usage(response, "", request, route, litellm)
        if getattr(response, "usage", None) and request.api != "image"
        else None
    )


def check_finish(choice: Any, request: Request, route: Route) -> None:
    native = (getattr(choice, "provider_specific_fields", None) or {}).get("native_finish_reason")
    if choice.finish_reason == "length" or native in ("length", "max_tokens", "MAX_TOKENS"):
        limit = request.options.get("maxTokens")
        hint = f"raise maxTokens from {limit}" if limit else "set a higher maxTokens, or ask for a shorter answer"
        raise RunError(f"the answer of {route.model} was cut short: it ran out of tokens (length)", hint=hint)
    if choice.finish_reason == "content_filter":
        cause = "content_filter" + (f", {native}" if native and native != "content_filter" else "")
        raise RunError(f"the answer of {route.model} was withheld by the provider's content filter ({cause})")
    _check_reason(str(native), route)


def _check_body(exchange: Exchange) -> None:
    """Find the failures that litellm leaves out of a stream, or passes off as an answer."""
    route = exchange.route
    # Other formats hold a tool's arguments as plain JSON, whose fields may have any name.
    if not route.keyed or route.provider in ("anthropic", "gemini", "ollama_chat") or "claude" in route.name:
        return
    body = exchange.body()
    if refusal := "".join(map(json.loads, _REFUSAL.findall(body))):
        raise RunError(f"{route.model} refused to answer: {refusal}")
    for reason in _FINISH.findall(body):
        _check_reason(reason, route)


def _check_reason(reason: str, route: Route) -> None:
    if reason.lower() in _FAILED_FINISHES:
        raise RunError(f"{route.model} failed partway through its answer ({reason})")


def no_choices(route: Route) -> RunError:
    return RunError(f"{route.model} gave no answer: its response has no choices")


def _images(response: Any, route: Route, litellm: Any) -> Reply:
    fields = ("url", "b64_json", "revised_prompt")
    images = [{name: value for name in fields if (value := getattr(item, name, None))} for item in response.data or ()]
    if not images:
        raise RunError(f"{route.model} gave no image")
    try:
        cost = litellm.completion_cost(
            response, route.name, call_type="aimage_generation", custom_llm_provider=route.provider
        )
    except Exception:  # litellm raises a bare Exception for a model that has no price.
        cost = None
    tokens = (getattr(response.usage, name, 0) or 0 for name in ("input_tokens", "output_tokens"))
    usage = Usage(next(tokens), next(tokens), cost or None, 1)
    return Reply("\n".join(image["url"] for image in images if "url" in image), usage=usage, data=images)


def _usage(response: Any, answer: str, request: Request, route: Route, litellm: Any) -> Usage:
    counts = getattr(response, "usage", None)
    if not counts or not counts.prompt_tokens:
        # A server that reports nothing must not make a limit on cost meaningless.
        asked = "\n".join(map(text_of, request.messages))
        read, written = (litellm.token_counter(route.name, text=text) for text in (asked, answer))
        counts = litellm.Usage(prompt_tokens=read, completion_tokens=written, total_tokens=read + written)
    return Usage(counts.prompt_tokens, counts.completion_tokens or 0, _cost(counts, route, litellm), 1)


def _cost(counts: Any, route: Route, litellm: Any) -> float | None:
    info = model_info(route.model)
    if not info.input_price and not info.output_price:
        return info.input_price
    # litellm knows the rates for cached tokens and for long prompts.
    from litellm.cost.shared.token_cost import generic_cost_per_token

    entry = catalog_entry(route.model)
    return float(sum(generic_cost_per_token(route.name, counts, route.provider, model_info=entry)))
