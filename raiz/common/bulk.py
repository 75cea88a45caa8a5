from collections.abc import Iterable
from typing import TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import JSONField, Model

Row = TypeVar("Row", bound=Model)


def insert_many(model: type[Row], rows: Iterable[Row]) -> None:
    """`bulk_create` for rows that have their ids. That compiles every value into SQL, which is a third of an import."""
    connection = connections[DEFAULT_DB_ALIAS]
    fields = model._meta.concrete_fields
    columns = ", ".join(connection.ops.quote_name(str(field.column)) for field in fields)
    table, places = connection.ops.quote_name(model._meta.db_table), ", ".join(["%s"] * len(fields))
    values = [
        [
            value
            if type(value := getattr(row, field.attname)) in (str, int, type(None)) and not isinstance(field, JSONField)
            else field.get_db_prep_save(value, connection)
            for field in fields
        ]
        for row in rows
    ]
    with connection.cursor() as cursor:
        cursor.executemany(f"INSERT INTO {table} ({columns}) VALUES ({places})", values)
