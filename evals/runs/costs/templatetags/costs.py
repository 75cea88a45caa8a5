"""How money and tokens read on a page."""

from babel.numbers import format_compact_decimal
from django import template
from django.template.defaultfilters import floatformat
from django.utils.translation import get_language

from evals.runs.engine.cap import prices_of
from raiz.common.access import Actor
from raiz.workspaces.providers import lineup_of

register = template.Library()


@register.filter
def dollars(amount: float) -> str:
    """Always "US$": most of the readers' own currencies are written "$" too."""
    decimals = 2 if amount >= 0.1 or not amount else 3 if amount >= 0.01 else 4
    return f"US$\N{NO-BREAK SPACE}{floatformat(amount, f'{decimals}g')}"


@register.filter
def compact(count: int) -> str:
    return format_compact_decimal(count, locale=get_language(), fraction_digits=0 if 10**4 <= count < 10**6 else 1)


@register.filter
def counts_money(actor: Actor) -> bool:
    """Whether a cap in money is worth offering. Every run has a judge."""
    lineup = lineup_of(actor.workspace.id)
    price = prices_of(lineup, [lineup.judge])[lineup.judge]
    return bool(price and (price.input or price.output))
