"""The passages of the files that a glob finds, kept in step with them."""

import hashlib
import json
import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from promptc.errors import InputError
from promptc.plan import SeenFile
from promptc.tools.context import ToolContext
from promptc.tools.retrieval.passages import split_passages
from promptc.tools.retrieval.store import index_path, transaction
from promptc.tools.retrieval.words import inner_words, match_expression
from promptc.workspace import File

_TABLES = """
CREATE TABLE IF NOT EXISTS files (path TEXT PRIMARY KEY, stamp TEXT, sha256 TEXT) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS passages (id INTEGER PRIMARY KEY AUTOINCREMENT, path, line, end_line, digest);
CREATE INDEX IF NOT EXISTS passages_by_path ON passages (path, line);
CREATE VIRTUAL TABLE IF NOT EXISTS texts USING fts5 (content, more, tokenize='porter unicode61 remove_diacritics 2');
CREATE VIRTUAL TABLE IF NOT EXISTS terms USING fts5vocab (texts, row);
"""
_COARSEST_CLOCK = 2.0
"""In seconds. A file this new may change again and keep its time, so it is read at each search."""


@dataclass(frozen=True)
class Corpus:
    context: ToolContext
    database: sqlite3.Connection

    def refresh(self, glob: str) -> None:
        files = [file for file in self.context.workspace.glob(glob) if file.kind != "image"]
        known = {path: (stamp, sha256) for path, stamp, sha256 in self.database.execute("SELECT * FROM files")}
        if not files and not known:
            raise InputError(f"no text file matches '{glob}'", hint="**/ reaches into folders, as in **/*.md")
        # Taken off the list, a file's text is freed as soon as it is indexed.
        while files:
            file = files.pop()
            try:
                self._update(file, *known.get(file.path, (None, None)))
                known.pop(file.path, None)
            except (InputError, OSError, UnicodeEncodeError) as error:
                cause = error.faults[0].message if isinstance(error, InputError) else f"{file.path!r}: {error}"
                self.context.note(f"{cause}; not searched")
        for path in known:
            self._forget(path)

    def rank_by_words(self, query: str, count: int) -> list[tuple[int, float]]:
        if not (expression := match_expression(self.database, query)):
            return []
        ranked = "SELECT rowid, -bm25(texts) AS score FROM texts WHERE texts MATCH ? ORDER BY score DESC LIMIT ?"
        return self.database.execute(ranked, [expression, count]).fetchall()

    def digests(self) -> list[tuple[int, bytes]]:
        return self.database.execute("SELECT id, digest FROM passages").fetchall()

    def contents(self, ids: Iterable[int]) -> dict[int, str]:
        wanted = "SELECT rowid, content FROM texts WHERE rowid IN (SELECT value FROM json_each(?))"
        return dict(self.database.execute(wanted, [json.dumps([*ids])]))

    def results(self, ranked: Iterable[tuple[int, float]]) -> list[dict[str, Any]]:
        wanted = """SELECT path, line, end_line, content, sha256
            FROM passages JOIN texts ON texts.rowid = id JOIN files USING (path) WHERE id = ?"""
        found = []
        for passage, score in ranked:
            for path, line, end_line, content, sha256 in self.database.execute(wanted, [passage]):
                self.context.saw(SeenFile(path, sha256, whole=False))
                rounded = float(f"{score:.4g}")
                found.append({"path": path, "line": line, "endLine": end_line, "content": content, "score": rounded})
        return sorted(found, key=lambda result: (-result["score"], result["path"], result["line"]))

    def _update(self, file: File, old_stamp: str | None, old_sha256: str | None) -> None:
        assert file.location
        status = file.location.stat()
        stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"
        if stamp == old_stamp:
            return
        settled = abs(time.time() - status.st_mtime) > _COARSEST_CLOCK
        if old_sha256 is None or file.sha256 != old_sha256:
            passages = list(split_passages(file.content))
            self._forget(file.path)
            for passage in passages:
                digest = hashlib.sha256(passage.content.encode()).digest()[:16]
                row = [file.path, passage.line, passage.end_line, digest]
                added = self.database.execute("INSERT INTO passages VALUES (NULL, ?, ?, ?, ?)", row).lastrowid
                more = " ".join([file.path.removesuffix(file.suffix), *inner_words(passage.content)])
                insert = "INSERT INTO texts (rowid, content, more) VALUES (?, ?, ?)"
                self.database.execute(insert, [added, passage.content, more])
            old_sha256 = file.sha256
        self.database.execute("REPLACE INTO files VALUES (?, ?, ?)", [file.path, stamp if settled else "", old_sha256])

    def _forget(self, path: str) -> None:
        self.database.execute("DELETE FROM texts WHERE rowid IN (SELECT id FROM passages WHERE path = ?)", [path])
        self.database.execute("DELETE FROM passages WHERE path = ?", [path])
        self.database.execute("DELETE FROM files WHERE path = ?", [path])


@contextmanager
def open_corpus(context: ToolContext, glob: str) -> Iterator[Corpus]:
    # One index for each glob: BM25 weighs a word by the whole index, and earlier searches must not change a score.
    path = index_path("passages", str(context.workspace.root), context.workspace.redact, glob)
    with transaction(path, _TABLES) as database:
        yield Corpus(context, database)
