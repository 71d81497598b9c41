"""The chat model: turns in, text out, a token at a time."""

import os
from collections.abc import Callable, Sequence
from typing import Any

import ctranslate2
import numpy as np
from llguidance import LLTokenizer
from numpy.typing import NDArray
from tokenizers import Tokenizer

from promptc.errors import InputError
from promptc.local import CONTEXT_WINDOW, LONGEST_ANSWER
from promptc.local.convert import convert
from promptc.local.guide import Guide, grammar_for
from promptc.local.job import Job
from promptc.local.store import model_folder
from promptc.local.transcript import Transcript

_CACHED_TOKENS = 4096


class ChatModel:
    def __init__(self) -> None:
        self._folder = model_folder("default", convert)
        source = (self._folder / "tokenizer.json").read_text(encoding="utf-8")
        self._tokenizer = Tokenizer.from_str(source)
        # Only `_prompt` may write the marks between turns. In a message they are ordinary text.
        self._tokenizer.encode_special_tokens = True
        marks = {mark.content: token for token, mark in self._tokenizer.get_added_tokens_decoder().items()}
        self._start, self._end = marks["<|im_start|>"], marks["<|im_end|>"]
        self._vocabulary = LLTokenizer(source, eos_token=self._end)
        self._generator: Any = None
        self._cached: set[tuple[int, ...]] = set()

    def answer(self, request: dict[str, Any], emit: Callable[[str], None]) -> dict[str, Any]:
        job = Job(**request)
        prompt = self._prompt(job.turns)
        if len(prompt) >= CONTEXT_WINDOW:
            raise InputError(
                f"the request has {len(prompt):,} tokens, and the embedded model reads at most {CONTEXT_WINDOW:,}",
                hint="lower flexTokens, or choose a larger model",
            )
        guide = Guide(self._vocabulary, grammar) if (grammar := grammar_for(job)) else None
        limit = min(job.max_tokens or LONGEST_ANSWER, CONTEXT_WINDOW - len(prompt))
        transcript = Transcript(self._vocabulary, limit, job.stop, emit)
        self._load(job)
        random = np.random.default_rng(None if job.seed is None else job.seed % 2**32)
        while transcript.finish_reason is None:
            self._continue(job, prompt, transcript, guide, random)
        return {"finish_reason": transcript.finish_reason, "input": len(prompt), "output": len(transcript.tokens)}

    def _prompt(self, turns: Sequence[tuple[str, str]]) -> list[int]:
        def encode(text: str) -> list[int]:
            return list(self._tokenizer.encode(text, add_special_tokens=False).ids)

        tokens: list[int] = []
        for role, text in turns:
            tokens += [self._start, *encode(f"{role}\n{text}"), self._end, *encode("\n")]
        return [*tokens, self._start, *encode("assistant\n")]

    def _load(self, job: Job) -> None:
        # CTranslate2 reads its seed when a generator starts, and keeps cached prompts for as long as one lives.
        seeded = job.seed is not None and job.temperature > 0
        if self._generator is None or seeded or sum(map(len, self._cached)) > _CACHED_TOKENS:
            self._generator = None
            self._cached.clear()
            ctranslate2.set_random_seed(int.from_bytes(os.urandom(3)) if job.seed is None else job.seed % (2**32 - 1))
            self._generator = ctranslate2.Generator(str(self._folder), compute_type="int8")

    def _continue(
        self, job: Job, prompt: list[int], transcript: Transcript, guide: Guide | None, random: np.random.Generator
    ) -> None:
        """Generate until the answer ends or the guide overrules the model.

        CTranslate2 cannot mask tokens. So the model chooses freely, a choice that the schema forbids is made again
        among the allowed tokens, and generation starts anew from there, on the cached prompt.
        """

        def on_step(step: Any) -> bool:
            token = step.token_id
            if guide:
                allowed = guide.allowed()
                if not allowed[token]:
                    token = _choose(np.asarray(step.logits).ravel(), allowed, job, random)
                guide.take(token)
            transcript.add(token)
            if guide and token != step.token_id:
                for forced in guide.take_forced():
                    transcript.add(forced)
            if guide and guide.finished:
                transcript.end()
            return token != step.token_id or transcript.finish_reason is not None

        shared = prompt[:-1] if guide else []
        self._cached.add(tuple(shared))
        spell = self._tokenizer.id_to_token
        self._generator.generate_batch(
            [[spell(token) for token in prompt[len(shared) :] + transcript.tokens]],
            static_prompt=[spell(token) for token in shared],
            include_prompt_in_result=False,
            max_length=CONTEXT_WINDOW,
            sampling_topk=job.top_k if job.temperature > 0 else 1,
            sampling_topp=job.top_p,
            sampling_temperature=job.temperature or 1,
            return_logits_vocab=guide is not None,
            callback=on_step,
        )


def _choose(logits: NDArray[np.float32], allowed: NDArray[np.bool_], job: Job, random: np.random.Generator) -> int:
    tokens = np.flatnonzero(allowed[: len(logits)])
    tokens = tokens[np.argsort(-logits[tokens])][: job.top_k or None]
    if job.temperature == 0:
        return int(tokens[0])
    weights = np.exp((logits[tokens].astype(np.float64) - logits[tokens[0]]) / job.temperature)
    kept = weights[: np.searchsorted(weights.cumsum(), job.top_p * weights.sum()) + 1]
    return int(random.choice(tokens[: len(kept)], p=kept / kept.sum()))
