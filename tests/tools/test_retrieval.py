import asyncio
import os
import random
import zlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from promptc.errors import InputError, RunError
from promptc.models.call import complete
from promptc.request import Reply
from promptc.tools.retrieval import store
from promptc.tools.retrieval.fuzz import fuzz_search
from promptc.tools.retrieval.passages import split_passages
from promptc.tools.retrieval.vector import vector_search
from tests.support.tool_context import Context, write_files

FILES = {
    "sea.md": "\n\nThe tide tables list high water.\nThe moon pulls the tide.\n",
    "bread.md": "Knead the dough, and bake it at the café by the water.\n",
    "code.py": "def parseHTTPHeader(raw_line): ...\n",
    "tokyo.txt": "東京は日本の首都です。\n",
    ".env": "tide=hush\n",
    "data.bin": b"tide\0",
}


def count_words(request):
    vectors = [[0.0] * 256 for _ in request.messages]
    for vector, message in zip(vectors, request.messages, strict=True):
        for word in message["content"].lower().split():
            vector[zlib.crc32(word.strip(".,").encode()) % 256] += 1
    return Reply("", data=vectors)


def long_text(lines):
    words = random.Random(1)
    return "".join(f"line {n} holds {words.random()} and {words.random()}\n" for n in range(lines))


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "user_cache_path", lambda _: tmp_path / "cache")
    write_files(tmp_path / "w", FILES)
    return tmp_path / "w"


def embedding(root, answer=count_words, **environ):
    return Context(root, {"PROMPTC_MODEL_EMBEDDINGS": "openai:one", **environ}, answer)


def embedded(context):
    """The passages that were sent, after the query."""
    return [message["content"] for request in context.requests[1:] for message in request.messages]


def paths(results):
    return [result["path"] for result in results]


def test_a_result_gives_its_place_and_the_best_comes_first(root):
    context = Context(root)
    best, other = fuzz_search(context, "tide water")
    assert best | {"score": 0} == dict(path="sea.md", line=3, endLine=4, content=FILES["sea.md"].strip(), score=0)  # noqa: C408
    assert best["score"] > other["score"] > 0
    assert [(file.path, file.whole) for file in context.seen] == [("sea.md", False), ("bread.md", False)]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        *[
            (query, ["bread.md"])
            for query in ["BAKING", "cafe", "cafe\u0301", "dough NOT (*", 'dough"', "doughh", "bread"]
        ],
        *[(query, ["code.py"]) for query in ["http header", "parse_header", "rawLine", "parseHTTPHeader"]],
        ("首都", ["tokyo.txt"]),
        *[(query, []) for query in ["hush", "zebra", "", "?!"]],
    ],
)
def test_words_are_found_in_any_spelling(root, query, expected):
    assert paths(fuzz_search(Context(root), query)) == expected


def test_the_index_follows_changed_and_deleted_files(root):
    context, file = Context(root), root / "sea.md"
    os.utime(file, (1, 1))
    assert paths(fuzz_search(context, "moon dough", count=9)) != []
    (root / "bread.md").unlink()
    file.write_text(FILES["sea.md"].replace("moon", "mars"))
    os.utime(file, (2, 2))
    assert fuzz_search(context, "moon dough") == []
    assert paths(fuzz_search(context, "mars")) == ["sea.md"]


def test_a_broken_document_is_skipped_with_a_note(root):
    write_files(root, {"bad.pdf": "tide"})
    context = Context(root)
    assert paths(fuzz_search(context, "tide")) == ["sea.md"]
    assert "bad.pdf" in context.notes[0]


def test_a_glob_that_finds_nothing_is_an_error(root):
    with pytest.raises(InputError, match="no text file matches"):
        fuzz_search(Context(root), "tide", "*.rs")


def test_a_damaged_index_is_built_again(root):
    expected = fuzz_search(Context(root), "tide")
    (index,) = (root.parent / "cache/search").iterdir()
    index.write_bytes(b"not a database" * 100)
    assert fuzz_search(Context(root), "tide") == expected


def test_vector_search_ranks_by_cosine(root):
    context = embedding(root)
    (best,) = context.run(vector_search, FILES["bread.md"], count=1)
    assert (best["path"], best["score"]) == ("bread.md", 1)
    assert {(request.model, request.api) for request in context.requests} == {("embeddings", "embedding")}


def test_the_embedded_model_finds_a_passage_that_shares_no_word_with_the_query(root):
    pytest.importorskip("onnxruntime")
    context = Context(root, answer=lambda request: complete(request, context.settings))
    assert paths(context.run(vector_search, "pastry recipes", count=1)) == ["bread.md"]
    assert paths(context.run(vector_search, "ocean levels", count=1)) == ["sea.md"]


def test_only_the_passages_around_a_change_are_embedded_again(root):
    write_files(root, {"long.md": long_text(2000)})
    first, second, third = embedding(root), embedding(root), embedding(root)
    assert first.run(vector_search, "moon") == second.run(vector_search, "moon")
    assert len(embedded(first)) > 100
    assert embedded(second) == []
    write_files(root, {"long.md": "A new first line about zebras.\n" * 5 + long_text(2000)})
    (root / "sea.md").rename(root / "moved.md")
    assert paths(third.run(vector_search, "moon tide", count=1)) == ["moved.md"]
    assert 1 <= len(embedded(third)) <= 4


@pytest.mark.parametrize("other", [{"PROMPTC_MODEL_EMBEDDINGS": "openai:two"}, {"OPENAI_BASE_URL": "http://127.0.0.1"}])
def test_another_model_or_server_has_its_own_vectors(root, other):
    embedding(root).run(vector_search, "moon")
    context = embedding(root, **other)
    context.run(vector_search, "moon")
    assert len(embedded(context)) == 3


def test_parallel_searches_embed_a_passage_once(root):
    async def both(context):
        return await asyncio.gather(vector_search(context, "moon"), vector_search(context, "dough"))

    context = embedding(root)
    assert [results[0]["path"] for results in context.run(both)] == ["sea.md", "bread.md"]
    assert sum(len(request.messages) for request in context.requests) == 2 + 3


def test_missing_vectors_are_an_error(root):
    with pytest.raises(RunError, match="one vector"):
        embedding(root, lambda _: Reply("", data=[[1.0, 0.0]])).run(vector_search, "moon")


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.sampled_from(["\n", "\n\n", "# Title", "word " * 60, "x" * 700, "é. "]), max_size=30).map("".join))
def test_passages_hold_all_the_text_at_the_lines_that_they_name(text):
    passages, lines = list(split_passages(text)), text.split("\n")
    assert "".join("".join(passage.content for passage in passages).split()) == "".join(text.split())
    for passage in passages:
        assert len(passage.content) <= 1000
        assert passage.content in "\n".join(lines[passage.line - 1 : passage.end_line])
