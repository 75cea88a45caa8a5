"""A table with a row for each message. Rows may come in any order, so they are sorted on disk."""

import sqlite3
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from itertools import chain, groupby, islice

from django.utils.translation import gettext as _

from raiz.common.json import UNSTORABLE
from raiz.conversations.limits import MAX_MESSAGES
from raiz.imports.readers.dates import DateOrder, joined_stamp, not_a_date, parse_time
from raiz.imports.readers.items import Found, Item, Options, Place, Question, Skipped, Unreadable
from raiz.imports.readers.messages import Said, split_at_silences
from raiz.imports.readers.scratch import scratch_database
from raiz.imports.readers.source import damaged_text
from raiz.imports.readers.table_header import Table, column_questions
from raiz.imports.readers.words import recognised_roles, role_word

MAX_ROLE_WORDS = 50
SCHEMA = "CREATE TABLE rows (line, part, conversation, word, text, stamp, name, phone, time, reason, is_bad)"
# Above zero when, within conversations, the file mostly goes back in time.
NEWEST_FIRST = """SELECT total((step < 0) - (step > 0)) FROM (
    SELECT time - lag(time) OVER (PARTITION BY conversation ORDER BY rowid) AS step FROM rows WHERE reason IS NULL)"""
# A conversation with an undated message keeps the file's order.
IN_ORDER = """SELECT conversation, name, phone, line, part, word, text, time FROM rows WHERE reason IS NULL
    WINDOW whole AS (PARTITION BY conversation)
    ORDER BY min(rowid) OVER whole, iif(max(time IS NULL) OVER whole, 0, time), rowid * ?"""


def read(tables: list[Table], options: Options) -> Iterator[Item]:
    header = max(tables, key=lambda table: table.likeness).header[1]
    if sum(map(bool, header)) < 3:
        raise Unreadable(
            _("This is not a WhatsApp export, nor a table with columns for conversation, role and message.")
        )
    questions = column_questions(header, options)
    yield from questions
    if any(question.answer is None for question in questions):
        return
    columns = {question.key.removeprefix("column."): question.answer or "" for question in questions}
    with scratch_database(SCHEMA) as database:
        order = _load(database, tables, columns)
        roles = _role_questions(database, questions[1], options)
        questions = [*roles.values(), *filter(None, [order.question(options)])]
        yield from questions
        if any(question.answer is None for question in questions):
            return
        _interpret(database, {word: role.answer for word, role in roles.items()}, order.settled(options), options)
        skipped = database.execute("SELECT line, part, reason, is_bad FROM rows WHERE reason IS NOT NULL")
        yield from (Skipped(Place(line, part), reason, bool(is_bad)) for line, part, reason, is_bad in skipped)
        yield from _conversations(
            database, is_by_contact=columns["conversation"] in (columns["phone"], columns["name"])
        )


def _load(database: sqlite3.Connection, tables: list[Table], columns: dict[str, str]) -> DateOrder:
    order = DateOrder()
    for row in chain.from_iterable(_messages(table, columns) for table in tables):
        if isinstance(row, Skipped):
            values = [*row.place, row.reason, row.is_bad]
            database.execute("INSERT INTO rows (line, part, reason, is_bad) VALUES (?, ?, ?, ?)", values)
            continue
        place, cells = row
        stamp = joined_stamp(cells["date"], cells["time"])
        order.see(stamp)
        word = role_word(cells["role"])
        values = [*place, cells["conversation"], word, cells["text"], stamp, cells["name"], cells["phone"]]
        database.execute("INSERT INTO rows VALUES (?, ?, ?, ?, ?, ?, ?, ?, NULL, NULL, NULL)", values)
    return order


def _messages(table: Table, columns: dict[str, str]) -> Iterator[tuple[Place, dict[str, str]] | Skipped]:
    header_line, header = table.header
    if not set(columns.values()) <= {*header, ""}:
        if any(header):
            yield Skipped(Place(header_line, table.name), _("This sheet has other columns."), is_bad=False)
        return
    positions = {field: header.index(heading) for field, heading in columns.items() if heading}
    for row in table.rows():
        if isinstance(row, Skipped):
            yield row
            continue
        place, written = Place(row[0], table.name), [cell.strip() for cell in row[1]]
        if place.line <= header_line or not any(written) or written == header:
            continue
        cells = dict.fromkeys(columns, "") | {field: "".join(written[at : at + 1]) for field, at in positions.items()}
        if any(map(UNSTORABLE.search, cells.values())):
            yield Skipped(place, damaged_text())
        elif not cells["text"]:
            yield Skipped(place, _("The message is empty."), is_bad=False)
        elif empty := [columns[field] for field in ("conversation", "role") if not cells[field]]:
            yield Skipped(place, _("Its cell under %(heading)r is empty.") % {"heading": empty[0]})
        elif table.is_delimited and any(written[len(header) :]):
            yield Skipped(place, _("It has more cells than the header. Put its message in quotation marks."))
        else:
            yield place, cells


def _role_questions(database: sqlite3.Connection, column: Question, options: Options) -> dict[str, Question]:
    query = "SELECT word, min(line) FROM rows WHERE word IS NOT NULL GROUP BY word ORDER BY 2 LIMIT ?"
    lines = dict(database.execute(query, [MAX_ROLE_WORDS + 1]))
    if len(lines) > MAX_ROLE_WORDS:
        prompt = _("The column %(heading)r has over %(limit)s values. Choose one with roles, such as customer or bot.")
        return {"": replace(column, prompt=prompt % {"heading": column.answer, "limit": MAX_ROLE_WORDS}, answer=None)}
    known = recognised_roles(list(lines))
    roles = {"contact": _("The contact"), "agent": _("An agent (a bot)"), "team": _("A person on the team")}
    choices = roles | {"skip": _("Nobody: leave these rows out")}
    prompt = _("Who is %(word)r (line %(line)s)?")
    return {
        word: options.ask(f"role.{word}", prompt % {"word": word[:60], "line": line}, choices, known.get(word))
        for word, line in lines.items()
    }


def _interpret(database: sqlite3.Connection, roles: dict[str, str | None], order: str, options: Options) -> None:
    """Turn each row's word into a role and its stamp into a time, or give it a reason to be skipped."""

    def seconds(stamp: str) -> float | None:
        time = parse_time(stamp, order, options.zone)
        return time.timestamp() if time else None

    database.create_function("role", 1, roles.get)
    database.create_function("seconds", 1, seconds)
    database.create_function("not_a_date", 1, not_a_date)
    database.execute("UPDATE rows SET word = role(word), time = seconds(stamp) WHERE reason IS NULL")
    database.execute("UPDATE rows SET reason = not_a_date(stamp), is_bad = 1 WHERE time IS NULL AND stamp != ''")
    database.execute("UPDATE rows SET reason = ?, is_bad = 0 WHERE word = 'skip'", [_("Its role is left out.")])


def _conversations(database: sqlite3.Connection, *, is_by_contact: bool) -> Iterator[Found | Skipped]:
    [(backwards,)] = database.execute(NEWEST_FIRST)
    for key, group in groupby(database.execute(IN_ORDER, [-1 if backwards > 0 else 1]), key=lambda row: row[0]):
        contact: dict[str, str] = {}
        chat = _said(group, contact)
        # One contact's rows are many conversations.
        for run in split_at_silences(chat) if is_by_contact else [list(islice(chat, MAX_MESSAGES + 1))]:
            assert not isinstance(run, Skipped)
            start = f":{run[0].time:%Y-%m-%dT%H:%M}" if is_by_contact and run[0].time else ""
            body = {"externalId": key + start, "contact": dict(contact), "messages": [said.body() for said in run]}
            yield Found(min(said.place for said in run), body)


def _said(rows: Iterator[sqlite3.Row], contact: dict[str, str]) -> Iterator[Said]:
    """Also fills in `contact`, from the rows that the contact wrote: on others, a name may be the writer's."""
    for _key, name, phone, line, part, role, text, seconds in rows:
        if role == "contact":
            contact |= {field: value for field, value in (("name", name), ("phone", phone)) if value}
        yield Said(Place(line, part), role, text, datetime.fromtimestamp(seconds, UTC) if seconds else None)
