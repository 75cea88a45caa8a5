import re
import unicodedata

LIMIT = 4000  # WhatsApp takes 4,096 characters. It doesn't say how it counts them, so these are UTF-16 units.
BREAKS = [re.compile(pattern) for pattern in (r"\n\s*\n", r"\n", r"(?<=[.!?…])\s", r"\s")]
JOINER = "\u200d"


def split(text: str, limit: int = LIMIT) -> list[str]:
    """Bubbles that fit, cut at a paragraph if there is one late enough, else at a line, a sentence or a word."""
    bubbles, rest = [], text.strip()
    while rest:
        end = _cut(rest, limit)
        bubbles.append(rest[:end].rstrip())
        rest = rest[end:].lstrip()
    return bubbles


def _cut(text: str, limit: int) -> int:
    fitting = text[:limit].encode("utf-16-le")[: 2 * limit].decode("utf-16-le", "ignore")
    if fitting == text:
        return len(text)
    half = len(fitting) // 2
    for pattern in BREAKS:
        if found := list(pattern.finditer(fitting, half)):
            return found[-1].end()
    return next((end for end in range(len(fitting), half, -1) if _can_part(text[end - 1], text[end])), len(fitting))


def _can_part(before: str, after: str) -> bool:
    """Not a letter from its accent, nor an emoji from its skin tone or the rest of its family."""
    return JOINER not in (before, after) and unicodedata.category(after) not in ("Mn", "Mc", "Me", "Sk")
