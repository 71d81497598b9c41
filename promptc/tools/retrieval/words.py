"""Words for SQLite's full-text search, whose tokenizer does not split camelCase or text without spaces."""

import re
import sqlite3
import unicodedata
from difflib import get_close_matches

_MOST_QUERY_WORDS = 200
_UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+")
_HUMP = re.compile(r"[a-z0-9][A-Z]|[A-Z][A-Z][a-z]")
_CAMEL_CASE = re.compile(r"\b\w*?(?:[a-z0-9][A-Z]|[A-Z][A-Z][a-z])\w*")
_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


def inner_words(text: str) -> list[str]:
    """The parts of each identifier, and each character and pair of characters of unspaced scripts."""
    words = _PART.findall(" ".join(_CAMEL_CASE.findall(text))) if _HUMP.search(text) else []
    for run in [] if text.isascii() else _UNSPACED.findall(text):
        words += [*run, *(run[at : at + 2] for at in range(len(run) - 1))]
    return words


def match_expression(database: sqlite3.Connection, query: str) -> str:
    """Any of the query's words, each quoted so that none is an operator. An unknown word becomes its nearest."""
    query = unicodedata.normalize("NFC", query)
    spaced = "".join(char if unicodedata.category(char)[0] in "LMN" else " " for char in query)
    words = list(dict.fromkeys(word.lower() for word in [*_UNSPACED.sub(" ", spaced).split(), *inner_words(query)]))
    known = []
    for word in words[:_MOST_QUERY_WORDS]:
        if database.execute("SELECT 1 FROM texts WHERE texts MATCH ? LIMIT 1", [f'"{word}"']).fetchone():
            known.append(word)
        elif len(word) > 3 and word.isalpha():
            terms = database.execute(
                "SELECT term FROM terms WHERE term >= ? AND term < ?", [word[:2], word[:2] + "\U0010ffff"]
            )
            known += get_close_matches(word, [term for (term,) in terms], n=2, cutoff=0.75)
    return " OR ".join(f'"{word}"' for word in known)
