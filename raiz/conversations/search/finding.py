import re

from django.db.models import OuterRef, Q, QuerySet, Subquery

from raiz.common.json import Json
from raiz.conversations.models import Conversation, SearchEntry
from raiz.conversations.search.index import conversations_with
from raiz.conversations.search.words import words_of
from raiz.web.paging import Page, paged, past_cursor

NEWEST = 1000
INTERNATIONAL = re.compile(r"(?:\+|00|(?=\d{11}))(\d{9,15})")
SHORTEST_NATIONAL_NUMBER = 8


def search(
    rows: QuerySet[Conversation], text: str, query: Json, order: tuple[str, ...] = ("-id",)
) -> Page[Conversation]:
    """The page of conversations, in that order, in which every word of the text begins some word.

    An index finds all matches or none, which is slow for a word that everybody says. Such a word fills the page from
    the first conversations alone, so those are read first, and the index is left for the rarer words.
    """
    words = words_of(text)
    if not words:
        return Page([])
    said = Subquery(SearchEntry.objects.filter(conversation=OuterRef("pk")).values("words"))
    matches, indexed = Q(), Q()
    for reading in [words, *([number] for number in _national_numbers(text))]:
        matches |= Q(*(Q(said__contains=f" {word}") for word in reading))
        indexed |= Q(id__in=conversations_with(reading))
    read: QuerySet[Conversation] = rows.alias(said=said).filter(matches)
    column = order[0].lstrip("-")
    edge = past_cursor(rows, query, order).order_by(*order).values_list(column, flat=True)[NEWEST:].first()
    if edge is None:
        return paged(read, query, order)
    before_edge = {f"{column}__{'lt' if column == order[0] else 'gt'}": edge}
    page = paged(read.filter(**before_edge), query, order)
    return page if page.next_cursor else paged(rows.filter(indexed), query, order)


def _national_numbers(text: str) -> list[str]:
    """A phone may be stored without its country code, which has one to three digits."""
    phone = INTERNATIONAL.fullmatch(re.sub(r"[\s().-]", "", text))
    endings = [phone[1][length:] for length in (1, 2, 3)] if phone else []
    return [ending for ending in endings if len(ending) >= SHORTEST_NATIONAL_NUMBER]
