import json
from collections.abc import Sequence
from typing import Any, ClassVar, Self

from django.db import models
from django.db.models.base import ModelState
from django.db.models.expressions import Col
from django.utils import timezone
from pydantic_core import from_json

from raiz.common.ids import new_id, new_ids
from raiz.common.json import Json


class Resource(models.Model):
    """A row that clients name by a prefixed id."""

    prefix: ClassVar[str]

    id = models.CharField(primary_key=True, max_length=30, editable=False)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True

    def __init__(self, *columns: Any, **fields: Any) -> None:
        if not columns and "id" not in fields:
            fields["id"] = new_id(self.prefix)
        super().__init__(*columns, **fields)

    @classmethod
    def many(cls, rows: Sequence[Json]) -> list[Self]:
        """Like `cls(**row)` for each, at a fraction of the cost. They share their defaults, a list or a dict too."""
        defaults = {field.attname: field.get_default() for field in cls._meta.concrete_fields}
        made = [cls.__new__(cls) for _row in rows]  # As Django does when it unpickles one.
        for one, key, row in zip(made, new_ids(cls.prefix, len(rows)), rows, strict=True):
            one.__dict__ = {**defaults, "id": key, **row, "_state": ModelState()}
        return made


class OrderedJSONField(models.JSONField):
    """JSON kept as text, because PostgreSQL's jsonb reorders keys and a model must read what was written."""

    def db_type(self, connection: Any) -> str:
        return "text"

    def get_internal_type(self) -> str:
        return "TextField"

    def from_db_value(self, value: Any, expression: Any, connection: Any) -> Any:
        """A page of results decodes thousands of these, and this parser is faster than the standard one."""
        if value is not None and isinstance(expression, Col):
            return from_json(value)
        return super().from_db_value(value, expression, connection)

    def get_db_prep_value(self, value: Any, connection: Any, prepared: bool = False) -> str:
        return json.dumps(value, ensure_ascii=False)
