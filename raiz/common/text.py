import unicodedata


def plain(text: str) -> str:
    """Without case or accents, for comparing words as people type them."""
    return "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))
