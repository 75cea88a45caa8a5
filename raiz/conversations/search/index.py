"""The full-text index over the search entries, and all of its SQL: FTS5 on SQLite, GIN on PostgreSQL.

It is installed after every `migrate`, and by no migration: SQLite drops a table's triggers whenever Django alters it.
"""

from typing import Any

from django.core.cache import cache
from django.db import connection, connections, transaction
from django.db.models.expressions import RawSQL

ENTRIES = "conversations_searchentry"
INDEX = "conversations_search"
ERASURES = "conversations_search_erasures"  # Has a row for each place that may still hold erased words.
IN_INDEX, IN_LOG = 1, 2
PURGE_EVERY = 600  # Seconds. Rewriting the index holds the write lock.

_LEXEMES = "array_to_tsvector(string_to_array(ltrim(words), ' '))"
_ADD = f"INSERT INTO {INDEX} (rowid, words) VALUES (new.id, new.words);"
_REMOVE = f"INSERT INTO {INDEX} ({INDEX}, rowid, words) VALUES ('delete', old.id, old.words);"
_TRIGGERS = {
    f"{INDEX}_insert": f"AFTER INSERT ON {ENTRIES} BEGIN {_ADD} END",
    f"{INDEX}_update": f"AFTER UPDATE ON {ENTRIES} WHEN old.words != new.words BEGIN {_REMOVE} {_ADD} END",
    f"{INDEX}_delete": f"AFTER DELETE ON {ENTRIES} BEGIN {_REMOVE} INSERT OR IGNORE INTO {ERASURES} VALUES (1); END",
}


def install(using: str, **signal: Any) -> None:
    database = connections[using]
    if ENTRIES not in database.introspection.table_names():
        return
    with transaction.atomic(using), database.cursor() as cursor:
        if database.vendor == "postgresql":
            if INDEX not in database.introspection.get_constraints(cursor, ENTRIES):  # Asking takes no lock.
                cursor.execute(f"CREATE INDEX IF NOT EXISTS {INDEX} ON {ENTRIES} USING gin (({_LEXEMES}))")
            return
        cursor.execute("SELECT name FROM sqlite_master WHERE type = 'trigger'")
        if _TRIGGERS.keys() <= {name for (name,) in cursor.fetchall()}:
            return
        cursor.execute(f"CREATE TABLE IF NOT EXISTS {ERASURES} (id INTEGER PRIMARY KEY)")
        cursor.execute(
            f"CREATE VIRTUAL TABLE IF NOT EXISTS {INDEX} USING fts5"
            f"(words, content={ENTRIES}, content_rowid=id, tokenize=ascii, detail=none, columnsize=0)"
        )
        for name, trigger in _TRIGGERS.items():
            cursor.execute(f"CREATE TRIGGER IF NOT EXISTS {name} {trigger}")
        cursor.execute(f"INSERT INTO {INDEX} ({INDEX}) VALUES ('rebuild')")


def conversations_with(words: list[str]) -> RawSQL:
    """The ids of the conversations where each of these, from `words_of`, begins some word."""
    if connection.vendor == "postgresql":
        # The subqueries hide the words from the planner, which guesses badly at prefixes and would read every entry.
        matches = f"SELECT conversation_id FROM {ENTRIES} WHERE {_LEXEMES} @@ (SELECT %s::tsquery)"
        return RawSQL(f"SELECT unnest(ARRAY({matches}))", [" & ".join(f"'{word}':*" for word in words)])
    matches = f"SELECT conversation_id FROM {ENTRIES} WHERE id IN (SELECT rowid FROM {INDEX}(%s))"
    return RawSQL(matches, [" ".join(f'"{word}"*' for word in words)])


def purge_erased() -> None:
    """FTS5 only marks erased words until the index is rewritten, and SQLite's log keeps old pages until it is emptied.

    On PostgreSQL that is autovacuum's work.
    """
    if connection.vendor != "sqlite":
        return
    with connection.cursor() as cursor:
        places = {place for (place,) in cursor.execute(f"SELECT id FROM {ERASURES}").fetchall()}
        if IN_INDEX in places and cache.add(ERASURES, True, PURGE_EVERY):
            with transaction.atomic():
                cursor.execute(f"INSERT INTO {INDEX} ({INDEX}) VALUES ('optimize')")
                cursor.execute(f"DELETE FROM {ERASURES}")
                cursor.execute(f"INSERT INTO {ERASURES} VALUES ({IN_LOG})")
            places = {IN_LOG}
        if IN_LOG in places and not connection.in_atomic_block and _empty_log():
            cursor.execute(f"DELETE FROM {ERASURES} WHERE id = {IN_LOG}")


def _empty_log() -> bool:
    """Writers wait while this waits for readers, so it soon gives way to a long one, such as a backup."""
    with connection.cursor() as cursor:
        (patience,) = cursor.execute("PRAGMA busy_timeout").fetchone()
        cursor.execute("PRAGMA busy_timeout = 200")
        try:
            is_busy, *_pages = cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        finally:
            cursor.execute(f"PRAGMA busy_timeout = {patience}")
    return not is_busy
