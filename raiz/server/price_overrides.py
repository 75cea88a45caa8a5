from django.core.exceptions import ImproperlyConfigured

from raiz.llm.prices import Price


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
