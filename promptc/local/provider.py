"""The embedded models as the litellm provider `promptc_local`."""

from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import aclosing
from dataclasses import asdict
from functools import cache
from typing import Any

import litellm

from promptc.errors import InputError
from promptc.local import available, describe
from promptc.local.job import question_of, read_job
from promptc.local.process import Event, ModelProcess
from promptc.local.tool_use import call_job, read_call

PROVIDER = "promptc_local"
_UNSUPPORTED = {"frequency_penalty": "frequencyPenalty", "presence_penalty": "presencePenalty"}


def register() -> None:
    """Make `promptc_local/default` and `promptc_local/embeddings` known to litellm. Loads no model."""
    if not any(entry["provider"] == PROVIDER for entry in litellm.custom_provider_map):
        litellm.custom_provider_map.append({"provider": PROVIDER, "custom_handler": EmbeddedModels()})
        litellm.utils.custom_llm_setup()


class EmbeddedModels(litellm.CustomLLM):  # type: ignore[misc]
    async def astreaming(
        self, model: str, messages: Sequence[Any], optional_params: Mapping[str, Any], **_: Any
    ) -> AsyncIterator[dict[str, Any]]:
        process = _process(model, "default")
        if ignored := [name for name in _UNSUPPORTED if optional_params.get(name)]:
            raise InputError(f"the embedded model cannot honour {', '.join(_UNSUPPORTED[name] for name in ignored)}")
        job = read_job(messages, optional_params)
        spent: list[Event] = []
        if messages[-1]["role"] == "user" and (choosing := call_job(question_of(messages[-1]), optional_params)):
            *pieces, last = [event async for event in process.ask(asdict(choosing))]
            spent.append(last)
            if last["finish_reason"] == "length":
                yield _last_chunk("length", spent)
                return
            if function := read_call("".join(piece["text"] for piece in pieces)):
                call = {"index": 0, "id": f"call_{len(messages)}", "type": "function", "function": function}
                yield {**_chunk(""), "tool_use": call}
                yield _last_chunk("tool_calls", spent)
                return
        async with aclosing(process.ask(asdict(job))) as events:
            async for event in events:
                yield _chunk(event["text"]) if "text" in event else _last_chunk(event["finish_reason"], [*spent, event])

    async def acompletion(self, model: str, **call: Any) -> Any:
        chunks = [chunk async for chunk in self.astreaming(model, **call)]
        message = {
            "content": "".join(chunk["text"] for chunk in chunks),
            "tool_calls": [chunk["tool_use"] for chunk in chunks if "tool_use" in chunk] or None,
        }
        return litellm.ModelResponse(
            model=f"{PROVIDER}/{model}",
            choices=[{"message": message, "finish_reason": chunks[-1]["finish_reason"]}],
            usage=chunks[-1]["usage"],
        )

    async def aembedding(self, model: str, input: str | Sequence[str], **_: Any) -> Any:
        texts = [input] if isinstance(input, str) else list(input)
        [event] = [event async for event in _process(model, "embeddings").ask({"texts": texts})]
        return litellm.EmbeddingResponse(
            model=f"{PROVIDER}/{model}",
            data=[{"object": "embedding", "index": n, "embedding": each} for n, each in enumerate(event["vectors"])],
            usage=litellm.Usage(**_usage([event])),
        )


@cache
def _process(name: str, suitable: str) -> ModelProcess:
    describe(name)
    if name != suitable:
        raise InputError(f"local:{name} cannot serve this kind of call", hint=f"use local:{suitable}")
    if not available():
        raise InputError("the embedded model is not installed", hint="install promptc with its 'local' extra")
    return ModelProcess(name)


def _chunk(text: str) -> dict[str, Any]:
    return {"text": text, "is_finished": False, "finish_reason": "", "usage": None}


def _last_chunk(reason: str, spent: Sequence[Event]) -> dict[str, Any]:
    return {"text": "", "is_finished": True, "finish_reason": reason, "usage": _usage(spent)}


def _usage(spent: Sequence[Event]) -> dict[str, int]:
    read, written = (sum(event.get(side, 0) for event in spent) for side in ("input", "output"))
    return {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
