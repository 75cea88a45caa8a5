"""Reads the settings whose text has a form of its own. A mistake in one stops the program, and says how to mend it."""

import re
import sys

from django.core.exceptions import ImproperlyConfigured

from raiz.llm.prices import Price

ORIGIN = re.compile(r"https?://([a-z0-9_.-]+|\[[0-9a-f:]+\])(:\d{1,5})?")


def public_url(given: str) -> str:
    """A slip here would silently switch HTTPS off, or send every link astray, so it stops the program."""
    origin = given.strip().rstrip("/").lower()
    if origin and not ORIGIN.fullmatch(origin):
        sys.exit("RAIZ_PUBLIC_URL must be like https://raiz.example.com: a scheme and a host, with no path.")
    return origin


def price_overrides(entries: list[str]) -> dict[str, Price]:
    prices = {}
    for entry in entries:
        model, _, rates = entry.rpartition("=")
        try:
            if not model.strip():
                raise ValueError(entry)
            prices[model.strip()] = Price.parse(rates)
        except ValueError:
            raise ImproperlyConfigured(
                f"RAIZ_PRICES holds {entry!r}. Write MODEL=INPUT/OUTPUT[/CACHED[/CACHE_WRITE]], in US dollars "
                "for a million tokens, with commas between models: my-model=0.5/2,other=1/4/0.1"
            ) from None
    return prices
