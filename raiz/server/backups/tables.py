"""Any model's rows as JSON values that mean the same on SQLite and PostgreSQL.

Unlike `dumpdata`, this keeps secrets encrypted and times to the microsecond, and runs no model's code.
"""

import base64
from collections.abc import Iterator, Sequence
from typing import Any

from django.apps.registry import Apps
from django.db import connection, models
from django.db.models.functions import Cast

# These tell of processes that will be gone. The sweeps queue unfinished work again.
LEFT_OUT = {"django_q_ormq", "django_q_task", "server_cluster", "server_waitingreply"}
BATCH = 500


def tables_of(apps: Apps) -> list["StoredTable"]:
    own = (model for model in apps.get_models(include_auto_created=True) if not model._meta.proxy)
    return [StoredTable(model) for model in own if model._meta.managed and model._meta.db_table not in LEFT_OUT]


class StoredTable:
    def __init__(self, model: type[models.Model]) -> None:
        self.model, self.name = model, model._meta.db_table
        self._fields: list[Any] = [field for field in model._meta.local_concrete_fields if not field.generated]
        self._fields.sort(key=lambda field: field.column)
        self._plain = [_plain(field) for field in self._fields]

    def read(self) -> Iterator[list[Any]]:
        columns = [
            Cast(field.attname, plain)
            if isinstance(field, models.JSONField)
            else models.ExpressionWrapper(models.F(field.attname), plain)
            for field, plain in zip(self._fields, self._plain, strict=True)
        ]
        rows = self.model._base_manager.order_by().values_list(*columns)
        has_files = any(isinstance(plain, models.BinaryField) for plain in self._plain)
        for row in rows.iterator(1 if has_files else BATCH):
            yield [_as_json(value) for value in row]

    def write(self, rows: Sequence[list[Any]]) -> None:
        quote = connection.ops.quote_name
        columns, places = ", ".join(quote(field.column) for field in self._fields), ", ".join(["%s"] * len(self._plain))
        values = [
            [
                None if value is None else plain.get_db_prep_save(plain.to_python(value), connection)
                for plain, value in zip(self._plain, row, strict=True)
            ]
            for row in rows
        ]
        with connection.cursor() as cursor:
            cursor.executemany(f"INSERT INTO {quote(self.name)} ({columns}) VALUES ({places})", values)


def _plain(field: Any) -> Any:
    """A field of Django's own that takes the value just as it is stored."""
    if field.is_relation:
        return _plain(field.target_field)
    if isinstance(field, models.JSONField):
        return models.TextField()
    return field if isinstance(field, models.DecimalField) else getattr(models, field.get_internal_type())()


def _as_json(value: Any) -> Any:
    if isinstance(value, bytes | memoryview):
        return base64.b64encode(value).decode()
    return value if isinstance(value, str | int | float | None) else str(value)
