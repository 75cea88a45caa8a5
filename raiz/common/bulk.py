"""Many rows in one prepared statement, for the two writes that hold SQLite's lock the longest.

Django's bulk methods compile every value into SQL. In CPU time on SQLite with Django 5.2, inserting 3,000 messages took
0.2 to 0.4 s here and 0.8 s with `bulk_create`. Changing five columns of 500 results took 0.03 s here and 1.4 s with
`bulk_update`. Use Django's own everywhere else.
"""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from functools import partial
from operator import itemgetter
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import Field, JSONField, Model

from raiz.common.json import Json

Row = TypeVar("Row", bound=Model)


def insert_many(model: type[Row], rows: Iterable[Row]) -> None:
    """A column that is None in every row is left out. An id that the database then gives is not read back."""
    if not (rows := list(rows)):
        return
    connection, fields = connections[DEFAULT_DB_ALIAS], model._meta.concrete_fields
    quoted = connection.ops.quote_name
    by_column = zip(*map(itemgetter(*(field.attname for field in fields)), map(vars, rows)), strict=True)
    filled = {
        quoted(str(field.column)): _prepared_column(connection, field, values)
        for field, values in zip(fields, by_column, strict=True)
        if values.count(None) < len(values)
    }
    columns, places = ", ".join(filled), ", ".join(["%s"] * len(filled))
    with connection.cursor() as cursor:
        statement = f"INSERT INTO {quoted(model._meta.db_table)} ({columns}) VALUES ({places})"
        cursor.executemany(statement, list(zip(*filled.values(), strict=True)))
    for row in rows:
        row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS


def update_many(model: type[Model], changes: Mapping[str, Json]) -> None:
    """Each id's new values, by attribute. Rows that change the same ones share a statement."""
    connection, fields = connections[DEFAULT_DB_ALIAS], {field.attname: field for field in model._meta.concrete_fields}
    quoted = connection.ops.quote_name
    statements: dict[tuple[str, ...], list[list[Any]]] = {}
    for key, change in changes.items():
        values = [_prepared(fields[name], value, connection) for name, value in change.items()]
        statements.setdefault(tuple(change), []).append([*values, key])
    with connection.cursor() as cursor:
        for names, rows in statements.items():
            settings = ", ".join(f"{quoted(str(fields[name].column))} = %s" for name in names)
            cursor.executemany(f"UPDATE {quoted(model._meta.db_table)} SET {settings} WHERE id = %s", rows)


def _prepared_column(connection: BaseDatabaseWrapper, field: "Field[Any, Any]", values: Sequence[Any]) -> Sequence[Any]:
    """Most columns need no work, and in the others many rows share one value, or have the same empty JSON."""
    if not isinstance(field, JSONField):
        kinds = set(map(type, values)) - {type(None)}
        if kinds <= {str, int, bool}:
            return values
        prepare = partial(_prepared, field, connection=connection)
        adapt = connection.ops.adapt_datetimefield_value if kinds == {datetime} else prepare
        adapted = {key: adapt(value) for key, value in {id(value): value for value in values}.items()}
        return [adapted[id(value)] for value in values]
    default = field.get_default()
    empty = None if default else field.get_db_prep_save(default, connection)
    return [empty if not value and value == default else field.get_db_prep_save(value, connection) for value in values]


def _prepared(field: "Field[Any, Any]", value: object, connection: BaseDatabaseWrapper) -> Any:
    is_plain = type(value) in (str, int, type(None)) and not isinstance(field, JSONField)
    return value if is_plain else field.get_db_prep_save(value, connection)
