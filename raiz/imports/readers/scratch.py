import sqlite3
from contextlib import closing


def scratch_database(schema: str) -> closing[sqlite3.Connection]:
    """For what would otherwise grow in memory. SQLite spills an unnamed database to disk, and deletes it on closing."""
    database = sqlite3.connect("")
    database.execute(schema)
    return closing(database)
