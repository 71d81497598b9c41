"""Search by words, ranked with BM25."""

from typing import Any

from promptc.tools.context import ToolContext
from promptc.tools.retrieval.corpus import open_corpus


def fuzz_search(context: ToolContext, query: str, glob: str = "**/*", count: int = 5) -> list[dict[str, Any]]:
    with open_corpus(context, glob) as corpus:
        corpus.refresh(glob)
        return corpus.results(corpus.rank_by_words(query, int(count)))
