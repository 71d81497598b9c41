"""A request as the arguments of a litellm call. Only the names listed here ever become arguments."""

from collections.abc import Mapping
from typing import Any

from promptc.errors import InputError, suggest
from promptc.models.catalog import catalog_entry, model_info
from promptc.models.prompted_tools import as_plain_messages, text_of
from promptc.models.providers import LOCAL, provider_named
from promptc.models.route import Route
from promptc.models.structured import response_format
from promptc.models.wire import merged
from promptc.request import Message, Request, ToolSchema
from promptc.settings import Settings
from promptc.settings.references import filled_body

_SAMPLING = {
    "temperature": "temperature",
    "topP": "top_p",
    "maxTokens": "max_tokens",
    "seed": "seed",
    "stop": "stop",
    "topK": "top_k",
    "frequencyPenalty": "frequency_penalty",
    "presencePenalty": "presence_penalty",
}
OPTIONS = _SAMPLING | {
    "reasoningEffort": "reasoning_effort",
    "toolChoice": "tool_choice",
    "parallelToolCalls": "parallel_tool_calls",
    "responseFormat": "response_format",
}
_OPTIONS_OF = {
    "chat": set(OPTIONS),
    "responses": set(OPTIONS) - {"seed", "stop", "topK", "frequencyPenalty", "presencePenalty"},
    "completion": set(_SAMPLING),
    "embedding": set(),
    "image": set(),
}
# litellm takes these for the provider, and then leaves them out of the request.
_LOST = {"ollama_chat": {"toolChoice"}, "gemini": {"parallelToolCalls"}}
_ANY_JSON = {"type": "json_object"}
# What `compile` shows is what is sent, and a gateway would take the last three as a new destination for its key.
_NOT_EXTRA = {"model", "messages", "input", "prompt", "contents", "stream", "api_base", "base_url", "api_key"}


def call_arguments(request: Request, route: Route) -> dict[str, Any]:
    options = _checked_options(request, route)
    arguments = {OPTIONS[name]: value for name, value in options.items()}
    texts = [text_of(message) for message in request.messages]
    if request.api == "embedding":
        return {"input": texts}
    if request.api == "image":
        return {"prompt": "\n\n".join(texts)}
    if request.api == "completion":
        if route.provider not in ("openai", "azure", "lm_studio", "hosted_vllm"):
            raise cannot_honour(route, "the completion API")
        return {**arguments, "messages": [{"role": "user", "content": "\n\n".join(texts)}]}
    if route.provider in ("openai", "azure", "lm_studio") and not catalog_entry(route.model):
        # litellm judges by the model's name, which says nothing here. The server will refuse what it cannot do.
        arguments["allowed_openai_params"] = [name for name in arguments if name == "reasoning_effort"]
    messages = as_plain_messages(request.messages) if request.prompted_tools else request.messages
    keep_marks = _takes_cache_marks(route)
    arguments["messages"] = [_copied(message, keep_marks) for message in messages]
    if request.tools and not request.prompted_tools:
        arguments["tools"] = [_tool(tool) for tool in request.tools]
    if request.schema is not None:
        arguments["response_format"] = response_format(request.schema, route.provider)
    return arguments


def extra_body(request: Request, route: Route, settings: Settings) -> Any:
    """These fields are added to the finished request, so litellm cannot read one as an order to itself."""
    extra = request.options.get("extraBody") or {}
    if not isinstance(extra, Mapping):
        raise InputError("extraBody must be a mapping")
    if taken := sorted(_NOT_EXTRA.intersection(extra)):
        raise InputError(f"extraBody cannot set {', '.join(taken)}")
    if extra and (route.provider == LOCAL or not route.keyed):
        raise cannot_honour(route, f"extraBody ({', '.join(extra)})")
    extra = filled_body(extra, route.endpoint_source, provider_named(route.provider).endpoint, settings)
    if route.provider == "ollama_chat" and request.api == "chat":
        # Left to itself, Ollama drops the start of a prompt that overflows its small default window, and says nothing.
        window = model_info(route.model, settings).context_window
        return merged({"truncate": False, "options": {"num_ctx": window} if window else {}}, extra)
    return extra


def cannot_honour(route: Route, what: str) -> InputError:
    return InputError(f"{route.model} cannot honour {what}", hint="take it out of the spec, or choose another model")


def _checked_options(request: Request, route: Route) -> dict[str, Any]:
    if unsupported := request.options.get("unsupported"):
        raise InputError(f"promptc cannot honour {'; '.join(unsupported)}", hint="change the spec, or take it out")
    options = {name: value for name, value in request.options.items() if value is not None and name != "extraBody"}
    for name in options:
        if name not in OPTIONS:
            raise InputError(f"unknown model option '{name}'", hint=suggest(name, OPTIONS))
    if options.get("toolChoice") == "auto" or not request.tools:
        _drop_default(options, "toolChoice", "auto", "none")
    if not request.tools:
        _drop_default(options, "parallelToolCalls", True, False)
    allowed = _OPTIONS_OF[request.api] - _LOST.get(route.provider, set())
    if request.prompted_tools:
        _drop_default(options, "parallelToolCalls", True)
        allowed -= {"toolChoice", "parallelToolCalls"}
    refused = [name for name in options if name not in allowed]
    if request.api not in ("chat", "responses"):
        parts = [part for m in request.messages if isinstance(m.get("content"), list) for part in m["content"]]
        asked = {"tools": request.tools, "schema": request.schema, "attachments": [p for p in parts if "text" not in p]}
        refused += [name for name, value in asked.items() if value]
    if refused:
        raise cannot_honour(route, ", ".join(refused) + ("" if request.api == "chat" else f" on the {request.api} API"))
    if isinstance(options.get("responseFormat"), str):
        options["responseFormat"] = {"type": options["responseFormat"]}
    _drop_default(options, "responseFormat", {"type": "text"})
    if "claude" in route.name and route.provider != "openai" and options.get("responseFormat") == _ANY_JSON:
        raise cannot_honour(route, "responseFormat without a schema")
    if isinstance(choice := options.get("toolChoice"), str) and choice not in ("none", "required"):
        options["toolChoice"] = {"type": "function", "function": {"name": choice}}
    return options


def _drop_default(options: dict[str, Any], name: str, *values: Any) -> None:
    """A value that asks for what happens anyway is honoured by sending nothing, which every provider accepts."""
    if options.get(name) in values:
        del options[name]


def _takes_cache_marks(route: Route) -> bool:
    """The other providers that cache prompts find the repeated start by themselves."""
    entry = catalog_entry(route.model)
    if entry.get("supports_prompt_cache_breakpoint") or route.provider in ("anthropic", "openrouter"):
        return True
    return model_info(route.model).caches_prompts and ("claude" in route.name or route.provider == "bedrock")


def _copied(message: Message, keep_marks: bool) -> Message:
    """litellm changes messages in place, and these belong to the plan."""
    copy: Message = _fresh(message)
    if not keep_marks and isinstance(parts := copy.get("content"), list):
        marked = [part.pop("cache_control", None) for part in parts]
        if any(marked) and all(part.get("type") == "text" for part in parts):
            copy["content"] = text_of(copy)
    return copy


def _fresh(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _fresh(item) for key, item in value.items()}
    return [_fresh(item) for item in value] if isinstance(value, list | tuple) else value


def _tool(tool: ToolSchema) -> dict[str, Any]:
    function = {"name": tool.name, "description": tool.description, "parameters": _fresh(tool.parameters)}
    return {"type": "function", "function": function | ({"strict": True} if tool.strict else {})}
