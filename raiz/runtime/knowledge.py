"""Ranked passages of an agent's documents, by SQLite's BM25 over stemmed, unaccented words."""

import re
import sqlite3
import textwrap
import threading
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache

import snowballstemmer
from babel import Locale

from raiz.common.text import plain
from raiz.runtime.content import Document

PASSAGE_LENGTH = 900
HEADER_LENGTH = 450
MOST_PASSAGES = 4
MOST_QUERY_WORDS = 64

_one_at_a_time = threading.Lock()  # Neither a stemmer nor a connection may be shared by two threads at once.


def search(documents: Sequence[Document], language: str, query: str) -> list[dict[str, str]]:
    with _one_at_a_time:
        return _index(tuple(documents), language).search(query)


class _Index:
    def __init__(self, documents: Sequence[Document], language: str) -> None:
        name = Locale.parse(language, sep="-").get_language_name("en") or ""
        known = name.lower() in snowballstemmer.algorithms()
        self._stem = cache(snowballstemmer.stemmer(name.lower()).stemWord) if known else str
        self._database = sqlite3.connect(":memory:", check_same_thread=False)
        self._database.execute("CREATE VIRTUAL TABLE passage USING fts5(title UNINDEXED, text UNINDEXED, terms)")
        self._database.executemany(
            "INSERT INTO passage VALUES (?, ?, ?)",
            (
                (document.title, passage, " ".join(self._terms(f"{document.title} {passage}")))
                for document in documents
                for passage in _passages(document.text)
            ),
        )

    def search(self, query: str) -> list[dict[str, str]]:
        wanted = " OR ".join(f'"{term}"' for term in self._terms(query)[:MOST_QUERY_WORDS]) or '""'
        best = "SELECT title, text FROM passage WHERE passage MATCH ? ORDER BY rank LIMIT ?"
        return [{"title": title, "text": text} for title, text in self._database.execute(best, (wanted, MOST_PASSAGES))]

    def _terms(self, text: str) -> list[str]:
        return [self._stem(_without_number(word)) for word in re.findall(r"[^\W_]+", plain(text))]


_index = lru_cache(maxsize=8)(_Index)


def _without_number(word: str) -> str:
    """Unaccented, a word and its plural can stem apart: examen and examenes, pais and paises, vez and veces."""
    return re.sub("z$", "c", word[:3] + word[3:].rstrip("es"))


def _passages(text: str) -> Iterator[str]:
    """Whole lines, packed up to the passage length. One that begins inside a table begins with its header."""
    passage = ""
    for line, header in _with_headers(text.splitlines()):
        for piece in textwrap.wrap(line, PASSAGE_LENGTH) if len(line) > PASSAGE_LENGTH else [line.rstrip()]:
            if piece and passage and len(passage) + len(piece) > PASSAGE_LENGTH:
                yield passage.strip()
                passage = header
            passage += piece and f"{piece}\n"
    if passage:
        yield passage.strip()


def _with_headers(lines: list[str]) -> Iterator[tuple[str, str]]:
    """Each line, with the header of its table if it is a later row of one. Cells are parted by bars or tabs."""
    header = ""
    for line in lines:
        is_row = "|" in line or "\t" in line.strip()
        yield line, header if is_row else ""
        header = (header or f"{line.strip()[:HEADER_LENGTH]}\n") if is_row else ""
