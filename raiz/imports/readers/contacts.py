"""Whether two contacts are one person. A conversation's number does not say: systems reuse them."""

import hashlib
import re

from raiz.common.json import Json
from raiz.imports.readers.words import plain

SHORTEST_NATIONAL_NUMBER = 7


def are_different(one: Json, other: Json) -> bool:
    """Phones decide, and names where a phone is missing. "Ana" may be "Ana Ruiz", and an unknown contact anybody."""
    short, long = sorted((_digits(one), _digits(other)), key=len)
    if short:
        return not (short == long or (len(short) >= SHORTEST_NATIONAL_NUMBER and long.endswith(short)))
    words, other_words = (set(plain(contact.get("name") or "").split()) for contact in (one, other))
    return not (words <= other_words or other_words <= words)


def phone_ending(phone: str) -> str:
    """The same with or without the country code. Two contacts may share it."""
    return _digits({"phone": phone})[-SHORTEST_NATIONAL_NUMBER:]


def own_id(external_id: str, contact: Json) -> str:
    """For a conversation whose id another contact's already has."""
    who = phone_ending(contact.get("phone") or "") or plain(contact.get("name") or "")
    return f"{external_id[:190]}:{hashlib.sha256(f'{external_id} {who}'.encode()).hexdigest()[:8]}"


def _digits(contact: Json) -> str:
    """Without the zeros that are dialled before a number, or the 1 and 9 that WhatsApp adds in Mexico and Argentina."""
    digits = re.sub(r"\D", "", contact.get("phone") or "").lstrip("0")
    return re.sub(r"^(?:(52)1|(54)9)(?=\d{10}$)", r"\1\2", digits)
