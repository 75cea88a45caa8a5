"""Gathers a table's messages into conversations. Rows may come in any order, so they are sorted on disk."""

import hashlib
import sqlite3
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from itertools import chain, groupby
from operator import attrgetter, itemgetter
from unicodedata import normalize

from django.utils.translation import gettext as _

from raiz.common import json
from raiz.common.json import Json
from raiz.conversations.limits import MAX_MESSAGES, SILENCE, split_at_silences
from raiz.imports.readers import chat_logs, table_rows
from raiz.imports.readers.columns import ImportedTable, column_questions, columns_of
from raiz.imports.readers.contacts import are_different, phone_ending
from raiz.imports.readers.dates import DateOrder, not_a_date, parse_time
from raiz.imports.readers.items import (
    ChatLine,
    FilePlace,
    Found,
    ImportQuestion,
    Item,
    ReadOptions,
    Skipped,
    Unreadable,
)
from raiz.imports.readers.source import scratch_database
from raiz.imports.readers.table_rows import ANSWERED, ASKED, LOGGED, RoundedNumber
from raiz.imports.readers.words import recognised_roles

MAX_ROLE_WORDS = 50
MAX_CONTACTS_OF_AN_ID = 200
# The rows of a `bundle` may be one conversation's. A `turn` is a row of the file, which may hold two messages.
SCHEMA = """CREATE TABLE rows (
    line, part, bundle, turn, conversation, word, text, stamp, name, phone, serial INTEGER, label,
    time, reason, is_bad)"""
ADD_MESSAGE = "INSERT INTO rows VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL, NULL, NULL)"
ADD_SKIPPED = "INSERT INTO rows (line, part, reason, is_bad) VALUES (?, ?, ?, ?)"
# Above zero when, within conversations, the file mostly goes back in time.
NEWEST_FIRST = """SELECT total((step < 0) - (step > 0)) FROM (
    SELECT time - lag(time) OVER (PARTITION BY bundle ORDER BY rowid) AS step FROM rows WHERE reason IS NULL)"""
# A conversation with an undated message keeps the file's order, or that of a log's serial numbers.
IN_ORDER = """SELECT bundle, conversation, name, phone, line, part, word, text, time, label FROM rows
    WHERE reason IS NULL WINDOW whole AS (PARTITION BY bundle)
    ORDER BY min(rowid) OVER whole, iif(max(time IS NULL) OVER whole, 0, time),
        iif(typeof(serial) = 'integer', serial, 0), turn * ?, rowid"""


def read(tables: list[ImportedTable], options: ReadOptions) -> Iterator[Item]:
    main = max(tables, key=lambda table: table.likeness)
    if sum(map(bool, main.header[1])) < 3 and not main.likeness[0]:
        raise Unreadable(
            _("This is not a WhatsApp export, nor a table with columns for conversation, role and message.")
        )
    questions = {question.key: question for question in column_questions(main, options)}
    yield from questions.values()
    if any(question.answer is None for question in questions.values()):
        return
    columns = columns_of(main, list(questions.values()))
    with scratch_database(SCHEMA) as database:
        try:
            order = _load(database, tables, columns)
        except RoundedNumber as fault:
            yield replace(questions[f"column.{fault.field}"], prompt=str(fault), answer=None)
            return
        roles = _role_questions(database, questions["column.role"], options) if columns["role"] else {}
        further = [*roles.values(), *filter(None, [order.question(options)])]
        yield from further
        if any(question.answer is None for question in further):
            return
        meanings = {ASKED: "contact", ANSWERED: "agent", LOGGED: LOGGED} | {
            word: role.answer for word, role in roles.items()
        }
        _interpret(database, meanings, order.settled(options), options)
        skipped = database.execute("SELECT line, part, reason, is_bad FROM rows WHERE reason IS NOT NULL")
        yield from (Skipped(FilePlace(line, part), reason, bool(is_bad)) for line, part, reason, is_bad in skipped)
        yield from _conversations(database, columns)


def _is_by_phone(columns: dict[str, str]) -> bool:
    return bool(columns["recipient"]) or columns["conversation"] == columns["phone"] != ""


def _load(database: sqlite3.Connection, tables: list[ImportedTable], columns: dict[str, str]) -> DateOrder:
    order, is_by_phone = DateOrder(), _is_by_phone(columns)

    def values() -> Iterator[tuple[object, ...]]:
        turn, last_place = 0, None
        for row in chain.from_iterable(table_rows.messages(table, columns) for table in tables):
            if isinstance(row, Skipped):
                database.execute(ADD_SKIPPED, [*row.place, row.reason, row.is_bad])
                continue
            order.see(row.stamp)
            turn, last_place = turn + (row.place != last_place), row.place
            bundle = (is_by_phone and phone_ending(row.phone)) or normalize("NFKC", row.conversation) or turn
            yield *row.place, bundle, turn, *row[1:]

    database.executemany(ADD_MESSAGE, values())
    return order


def _role_questions(
    database: sqlite3.Connection, column: ImportQuestion, options: ReadOptions
) -> dict[str, ImportQuestion]:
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


def _interpret(database: sqlite3.Connection, roles: dict[str, str | None], order: str, options: ReadOptions) -> None:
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


def _conversations(database: sqlite3.Connection, columns: dict[str, str]) -> Iterator[Found | Skipped]:
    is_by_contact = _is_by_phone(columns) or columns["conversation"] == columns["name"] != ""
    [(backwards,)] = database.execute(NEWEST_FIRST)
    for _bundle, rows in groupby(database.execute(IN_ORDER, [-1 if backwards > 0 else 1]), key=itemgetter(0)):
        chats = _by_contact(rows, every_row_names_one=is_by_contact or not columns["role"])
        if len(chats) > MAX_CONTACTS_OF_AN_ID:
            reason = _("Over %(limit)s contacts share this conversation's id. Choose another column for it.")
            yield Skipped(chats[0].lines[0].place, reason % {"limit": MAX_CONTACTS_OF_AN_ID})
            continue
        for chat in chats:
            if is_by_contact:  # One contact's rows are many conversations.
                for run in split_at_silences(chat.lines, attrgetter("time")):
                    start = f":{run[0].time:%Y-%m-%dT%H:%M}" if run[0].time else ""
                    yield _conversation(chat.key + start, chat.contact, run)
            else:
                yield _conversation(chat.key, chat.contact, chat.lines[: MAX_MESSAGES + 1])


@dataclass
class ContactChat:
    key: str  # Its cell in the column of conversations.
    contact: Json = field(default_factory=dict)
    lines: list[ChatLine] = field(default_factory=list)
    since_contact: list[Json] = field(default_factory=list)  # Whom each line after the contact's last one names.

    def give_up_opening(self, newcomer: Json) -> list[ChatLine]:
        """Remove the business's last lines if they open another contact's chat: they name them, or follow a silence."""
        for index, named in enumerate(self.since_contact, len(self.lines) - len(self.since_contact)):
            before, time = self.lines[index - 1].time, self.lines[index].time
            is_theirs = are_different(self.contact, named) and not are_different(newcomer, named)
            is_nobodys = not named or are_different(self.contact, named)
            if is_theirs or (is_nobodys and before and time and time - before >= SILENCE):
                opening, self.lines, self.since_contact = self.lines[index:], self.lines[:index], []
                return opening
        return []


def _by_contact(rows: Iterable[sqlite3.Row], *, every_row_names_one: bool) -> list[ContactChat]:
    """Parts the rows of contacts who share an id.

    On the business's rows, a name or a phone may be the writer's, so only a contact's own row starts another chat.
    """
    chats: list[ContactChat] = []
    current = None
    for _bundle, key, name, phone, number, part, role, text, seconds, release in rows:
        time = datetime.fromtimestamp(seconds, UTC) if seconds else None
        line = ChatLine(FilePlace(number, part), role, text, time, release)
        named = ({"name": name} if name else {}) | ({"phone": phone} if phone else {})
        is_own = every_row_names_one or role == "contact"
        if current is None:
            chats.append(current := ContactChat(key))
        elif named and named != current.contact and are_different(current.contact, named):
            if other := next((chat for chat in chats if not are_different(chat.contact, named)), None):
                current = other
            elif is_own:
                chats.append(current := ContactChat(key, lines=current.give_up_opening(named)))
                if len(chats) > MAX_CONTACTS_OF_AN_ID:
                    break
        current.lines.append(line)
        if is_own:
            current.contact |= named
            current.since_contact.clear()
        else:
            current.since_contact.append(named)
    return chats


def _conversation(external_id: str, contact: Json, lines: list[ChatLine]) -> Found | Skipped:
    place, messages = min(line.place for line in lines), [line.body() for line in lines]
    if lines[0].role == LOGGED:
        try:
            log = [
                {"release": one.get("release"), **json.loads(one["text"]), "sentAt": one.get("sentAt")}
                for one in messages
            ]
        except (ValueError, TypeError):
            return Skipped(place, _("One of this conversation's messages is not a JSON object."))
        try:
            messages, _instructions = chat_logs.convert(log)
        except ValueError as fault:
            return Skipped(place, str(fault))
    # With no id it is known by its content, so that importing it again adds nothing.
    content = [] if external_id else [{name: one[name] for name in one if name != "release"} for one in messages]
    external_id = external_id or f"import:{hashlib.sha256(json.dumps(content).encode()).hexdigest()[:32]}"
    return Found(place, {"externalId": external_id, "contact": dict(contact), "messages": messages})
