"""Keyset paging: a page costs the same however deep it is, and rows added meanwhile never repeat."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Generic, TypedDict, TypeVar

from django.core import signing
from django.db.models import Model, Q, QuerySet
from django.utils.translation import gettext as _
from rest_framework import serializers

from raiz.common.errors import InvalidInput
from raiz.common.json import Json
from raiz.web.serializers import Input, Text

Row = TypeVar("Row")
ModelRow = TypeVar("ModelRow", bound=Model)


DEFAULT_LIMIT = 25


class Paging(TypedDict, total=False):
    """An operation that lists takes `**paging: Unpack[Paging]`."""

    limit: int
    cursor: str


class PageQuery(Input):
    limit = serializers.IntegerField(min_value=1, max_value=100, default=DEFAULT_LIMIT)
    cursor = Text(500, required=False)


@dataclass(frozen=True)
class Page(Generic[Row]):
    rows: list[Row]
    next_cursor: str | None = None


def paged(rows: QuerySet[ModelRow], query: Mapping[str, Any], order: tuple[str, ...] = ("-id",)) -> Page[ModelRow]:
    """`order` names numeric, text or time columns that are never null, and ends in a unique one."""
    limit = query.get("limit", DEFAULT_LIMIT)
    fetched = list(past_cursor(rows, query, order).order_by(*order)[: limit + 1])
    if len(fetched) <= limit:
        return Page(fetched)
    last = [getattr(fetched[limit - 1], column.lstrip("-")) for column in order]
    last = [value.isoformat() if isinstance(value, datetime) else value for value in last]
    return Page(fetched[:limit], _signer(rows, order).sign_object(last))


def past_cursor(
    rows: QuerySet[ModelRow], query: Mapping[str, Any], order: tuple[str, ...] = ("-id",)
) -> QuerySet[ModelRow]:
    if "cursor" not in query:
        return rows
    try:
        return rows.filter(_after(order, _signer(rows, order).unsign_object(query["cursor"])))
    except signing.BadSignature:
        raise InvalidInput.of("cursor", _("Send the nextCursor of the previous page, unchanged.")) from None


def filters(query: Json) -> Json:
    """The part of a list's query that is not about paging."""
    return {name: value for name, value in query.items() if name not in ("limit", "cursor")}


def _signer(rows: QuerySet[ModelRow], order: tuple[str, ...]) -> signing.Signer:
    return signing.Signer(salt=f"cursor:{rows.model._meta.label}:{order}")


def _after(order: tuple[str, ...], values: list[Any]) -> Q:
    column = order[0].lstrip("-")
    beyond = Q(**{f"{column}__{'lt' if order[0].startswith('-') else 'gt'}": values[0]})
    return beyond | (Q(**{column: values[0]}) & _after(order[1:], values[1:])) if order[1:] else beyond
