import unicodedata
from itertools import filterfalse

import chardet

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]


def encoding_of(data: bytes) -> str | None:
    """How to read a file that a person brings, judged by all of its bytes. None for what is not text."""
    return chardet.detect(data, max_bytes=len(data) + 1, include_encodings=ENCODINGS)["encoding"]


def plain(text: str) -> str:
    """Without case or accents, for comparing words as people type them."""
    return "".join(filterfalse(unicodedata.combining, unicodedata.normalize("NFKD", text.casefold())))
