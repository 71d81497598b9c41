"""Search by meaning. A passage is embedded once for each model, and found again by the hash of its text."""

import asyncio
from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from promptc.errors import InputError, RunError
from promptc.models.aliases import resolve_model
from promptc.models.providers import PROVIDERS
from promptc.request import Request
from promptc.tools.context import ToolContext
from promptc.tools.retrieval.corpus import open_corpus
from promptc.tools.retrieval.store import index_path, transaction

Vectors = NDArray[np.float32]

DOCUMENTS = "**/*.{md,mdx,rst,txt,pdf,docx}"
_TABLES = "CREATE TABLE IF NOT EXISTS vectors (digest BLOB PRIMARY KEY, vector BLOB);"
_BATCH = 64
"""Inputs in one request: below the 96 of Cohere and the 100 of Gemini."""
_REQUESTS_AT_ONCE = 4


@dataclass
class _Loaded:
    """The vectors of the run's last search, one row for each passage."""

    key: object = None
    matrix: Vectors = field(default_factory=lambda: np.empty(0, np.float32))
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)


async def vector_search(
    context: ToolContext, query: str, glob: str = DOCUMENTS, count: int = 5
) -> list[dict[str, Any]]:
    if not query.strip():
        raise InputError("the query is empty")
    passages = await asyncio.to_thread(_passages, context, glob)
    if not passages:
        return []
    (wanted,) = await _embed(context, [query])
    store = index_path("vectors", str(context.workspace.root), _model(context), len(wanted))
    loaded = await context.shared("vector search", lambda: nullcontext(_Loaded()))
    # Searches take turns, so that no passage is paid for twice.
    async with loaded.turn:
        if loaded.key != (store, passages):
            loaded.matrix = await _matrix(context, glob, store, passages, len(wanted))
            loaded.key = (store, passages)
        # Not `@`: waking the threads of BLAS costs more than this product.
        scores = np.einsum("ij,j->i", loaded.matrix, wanted)
    ranked = [(passages[row][0], float(scores[row])) for row in np.argsort(-scores, kind="stable")[: int(count)]]
    return await asyncio.to_thread(_results, context, glob, ranked)


def _model(context: ToolContext) -> tuple[str, str | None]:
    """The model and its server, as two servers may give one name to different models."""
    model = resolve_model("embeddings", context.settings).model or ""
    provider = PROVIDERS.get(model.replace("/", ":").partition(":")[0])
    endpoint = context.settings.find(*provider.endpoint_names) if provider else None
    return model, endpoint.text if endpoint else None


async def _matrix(
    context: ToolContext, glob: str, store: Path, passages: list[tuple[int, bytes]], width: int
) -> Vectors:
    rows: dict[bytes, list[int]] = {}
    for row, (_, digest) in enumerate(passages):
        rows.setdefault(digest, []).append(row)
    matrix = np.zeros((len(passages), width), np.float32)
    await asyncio.to_thread(_take_stored, store, rows, matrix)
    if not rows:
        return matrix
    context.note(f"embedding {len(rows):,} new passages of {glob}")
    missing = {passages[places[0]][0]: digest for digest, places in rows.items()}
    contents = await asyncio.to_thread(_contents, context, glob, missing)
    ids = sorted(contents)
    batches = (ids[start : start + _BATCH] for start in range(0, len(ids), _BATCH))

    async def work() -> None:
        for batch in batches:
            vectors = await _embed(context, [contents[passage] for passage in batch], width)
            embedded = {missing[passage]: vector for passage, vector in zip(batch, vectors, strict=True)}
            # Saved at once, so that a search that fails or is stopped goes on from here.
            await asyncio.to_thread(_save, store, embedded)
            for digest, vector in embedded.items():
                matrix[rows[digest]] = vector

    try:
        async with asyncio.TaskGroup() as group:
            for _ in range(_REQUESTS_AT_ONCE):
                group.create_task(work())
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None
    return matrix


async def _embed(context: ToolContext, texts: list[str], width: int | None = None) -> Vectors:
    """Vectors of length 1, whose products are cosines."""
    messages = [{"role": "user", "content": text} for text in texts]
    reply = await context.ask(Request(model="embeddings", api="embedding", messages=messages))
    try:
        vectors = np.array(reply.data, np.float32, ndmin=2)
    except (ValueError, TypeError):
        vectors = np.empty((0, 0), np.float32)
    if vectors.shape != (len(texts), width or vectors.shape[1] or 1) or not np.isfinite(vectors).all():
        raise RunError("the embeddings model did not give one vector of the same length for each input")
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
    return vectors


def _take_stored(store: Path, rows: dict[bytes, list[int]], matrix: Vectors) -> None:
    """Fill in the rows whose vectors are stored, and take them out of `rows`."""
    with transaction(store, _TABLES) as database:
        for digest in list(rows):
            for (vector,) in database.execute("SELECT vector FROM vectors WHERE digest = ?", [digest]):
                for row in rows.pop(digest):
                    matrix[row] = np.frombuffer(vector, np.float32)


def _save(store: Path, vectors: dict[bytes, Vectors]) -> None:
    with transaction(store, _TABLES) as database:
        database.executemany("REPLACE INTO vectors VALUES (?, ?)", [(key, v.tobytes()) for key, v in vectors.items()])


def _passages(context: ToolContext, glob: str) -> list[tuple[int, bytes]]:
    with open_corpus(context, glob) as corpus:
        corpus.refresh(glob)
        return corpus.digests()


def _contents(context: ToolContext, glob: str, ids: Iterable[int]) -> dict[int, str]:
    with open_corpus(context, glob) as corpus:
        return corpus.contents(ids)


def _results(context: ToolContext, glob: str, ranked: list[tuple[int, float]]) -> list[dict[str, Any]]:
    with open_corpus(context, glob) as corpus:
        return corpus.results(ranked)
