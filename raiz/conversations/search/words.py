"""What counts as a word. Decided here and not by a database, so that both find the same conversations."""

import re
from collections.abc import Iterable

from raiz.common.text import plain

LONGEST_WORD = 40
MAX_CHARACTERS = 200_000  # Of a conversation's different words. PostgreSQL indexes a megabyte at most.
SHORTEST_PHONE_ENDING = 2

# Emoji, and scripts that are written without spaces, go sign by sign.
_SIGNS = "\u2600-\u27bf\u3040-\u30ff\u3400-\u9fff\U0001f300-\U0001f3fa\U0001f400-\U0001faff"
_WORD = re.compile(rf"[{_SIGNS}]|[^\W_{_SIGNS}]+")


def words_of(text: str) -> list[str]:
    """Each once, without case or accents. None holds a quote, a wildcard or an operator of either database."""
    different = " ".join(dict.fromkeys(text.split()))
    folded = plain(different).casefold()  # Again, as some signs unfold into capitals: ™ is TM.
    return list(dict.fromkeys(word[:LONGEST_WORD] for word in _WORD.findall(folded)))


def searchable(name: str, phone: str, external_id: str, texts: Iterable[str]) -> str:
    """A conversation's words, each behind a space. A phone's endings are words too, so any part of it is found."""
    digits = re.sub(r"\D", "", phone)
    endings = [digits[start:] for start in range(len(digits) - SHORTEST_PHONE_ENDING + 1)]
    words = words_of(" ".join([name, phone, *endings, external_id, *texts]))
    return "".join(f" {word}" for word in words)[:MAX_CHARACTERS]
