"""Narrows a list of cases by tag or by words."""

from collections.abc import Mapping
from typing import Any

from django.db.models import Q, QuerySet, TextField
from django.db.models.functions import Cast

from evals.cases.models import Case, CaseStatus, Source
from raiz.common.json import dumps
from raiz.common.text import plain
from raiz.conversations.search.index import conversations_with
from raiz.conversations.search.words import words_of

# What a person wrote after a hand-over is seldom a correction: most often it is only their greeting.
GREETINGS = Q(status=CaseStatus.OPEN, after_handover=True, expectation=None)
# Sampled replies that nobody has reviewed or written about.
UNEXPLAINED = Q(status=CaseStatus.OPEN, source=Source.SAMPLE, expectation=None, preferred_response=None)


def tagged(cases: QuerySet[Case], tag: str) -> QuerySet[Case]:
    return cases.alias(listed=Cast("tags", TextField())).filter(listed__contains=dumps(tag.lower()))


def mentioning(cases: QuerySet[Case], text: str) -> QuerySet[Case]:
    """Those in which every word appears, whatever its case or accents: in the case itself, or in its conversation."""
    words = words_of(text)
    if not words:
        return cases.none()
    rows = cases.values("id", "key", "name", "tags", "expectation", "preferred_response", "history", "scenario")
    own = [row["id"] for row in rows.iterator() if all(map(_text_of(row).__contains__, words))]
    return cases.filter(Q(pk__in=own) | Q(conversation_id__in=conversations_with(words)))


def _text_of(row: Mapping[str, Any]) -> str:
    said = [message["text"] for message in row["history"] or []]
    texts = [row["key"], row["name"], row["expectation"], row["preferred_response"], *row["tags"], *said]
    return plain(" ".join(filter(None, [*texts, row["scenario"] and row["scenario"]["goal"]])))
