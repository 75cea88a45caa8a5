"""Finds the contact's name in a text, and tells it from the ordinary word that it may also be."""

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from raiz.common.text import plain

WORD = re.compile(r"[^\W\d_]+(?:[\u0300-\u036f]+[^\W\d_]*)*")  # An accent may be a character of its own.
PARTICLES = {"del", "las", "los", "dos", "das", "van", "von", "the"}
COMMON_WORDS = frozenset(re.sub("#.*", "", Path(__file__).with_name("common_words.txt").read_text("utf-8")).split())
NEARBY = 30  # Characters.

INTRODUCTION = re.compile(
    r"\b(?:soy|sou|llamo|llama|chamo|nombre(?: es| de)?|nome|name(?: is)?|apellidos?|senora?|senorita|sra?|srta|dona?)"
    r"""[ .:"']+$"""
)
GREETING = re.compile(r"(?:\b(?:hola|ola|hello|gracias|dias|tardes|noches|listo|perfecto|claro)|,) $")
END_OF_PHRASE = re.compile(r"\s*(?:[,.!?¡¿]|$)")
BEFORE_A_NOUN = re.compile(
    r"\b(?:el|la|los|las|un|una|unos|unas|mis?|sus?|much[oa]s?|muy|sin|me|tengo|tiene|siento|estoy|tenho) $"
)


@lru_cache(maxsize=20_000)
def folded(word: str) -> str:
    return plain(word).casefold()  # Again, as the ornate letters of a profile unfold into capitals.


def words_in(text: str) -> frozenset[str]:
    return frozenset(map(folded, set(WORD.findall(text))))


def name_words(name: str) -> frozenset[str]:
    return frozenset(word for word in words_in(name) if len(word) > 2) - PARTICLES


def find_names(text: str, names: frozenset[str]) -> Iterator[re.Match[str]]:
    if not names or names.isdisjoint(map(folded, WORD.findall(text))):
        return
    found = [word for word in WORD.finditer(text) if folded(word[0]) in names]
    for index, word in enumerate(found):
        if _is_name(word, found[max(0, index - 1) : index] + found[index + 1 : index + 2]):
            yield word


def _is_name(word: re.Match[str], neighbours: list[re.Match[str]]) -> bool:
    """A common word stays unless it is plainly used as a name: hiding a symptom is worse than showing a first name."""
    before = plain(word.string[max(0, word.start() - NEARBY) : word.start()])
    if INTRODUCTION.search(before) or any(_are_one_name(word, other) for other in neighbours):
        return True
    if folded(word[0]) in COMMON_WORDS:
        return bool(word[0].istitle() and GREETING.search(before) and END_OF_PHRASE.match(word.string, word.end()))
    return not (word[0].islower() and BEFORE_A_NOUN.search(before))


def _are_one_name(word: re.Match[str], other: re.Match[str]) -> bool:
    gap = word.string[min(word.end(), other.end()) : max(word.start(), other.start())]
    is_distinctive = not {folded(word[0]), folded(other[0])} <= COMMON_WORDS or f"{word[0]} {other[0]}".istitle()
    return gap in (" ", "\xa0", "-") and folded(word[0]) != folded(other[0]) and is_distinctive
