"""Grows one agent to the size of a busy clinic's year, with rows written straight into the tables."""

import random
from collections.abc import Iterable
from datetime import datetime, timedelta
from itertools import islice

from django.db import connection, transaction
from django.db.models import Model
from django.utils import timezone
from ulid import ULID

from evals.cases.models import Case
from evals.runs.engine.models import Run
from raiz.agents.models import Agent
from raiz.common.ids import new_id
from raiz.conversations.models import Conversation, Message, SearchEntry
from raiz.conversations.search.words import searchable
from raiz.imports.models import Line
from raiz.whatsapp.models import Thread
from tests.scripted_model import BAD

MESSAGES_EACH = 10
EVERY = timedelta(minutes=5)
OPEN = 300
ONE_CASE_IN = 20
# Words to search for, by which conversations have them.
IN_ALL, IN_SOME, IN_OLD, IN_ONE = "cita", "ecografía", "convenio", "otorrinolaringología"
SYLLABLES = [consonant + vowel for consonant in "bcdfglmnprst" for vowel in "aeiou"]
VOCABULARY = [
    first + second + third for first in SYLLABLES for second in SYLLABLES for third in ("r", "s", "do", "ción")
]
FREQUENT_FIRST = [word for rank, word in enumerate(VOCABULARY, 1) for _ in range(max(1, 10_000 // rank))]


def write(template: Model, rows: Iterable[dict], model: type[Model] | None = None) -> None:
    """Copies of a row, each with some columns changed, in the table of `model`."""
    meta = (model or type(template))._meta
    fields = {field.attname: field for field in meta.local_concrete_fields if not field.db_returning}
    same = {name: field.get_db_prep_save(getattr(template, name), connection) for name, field in fields.items()}

    def prepared(row: dict) -> list:
        odd = (name for name, value in row.items() if isinstance(value, datetime | dict))
        return list(
            (same | row | {name: fields[name].get_db_prep_save(row[name], connection) for name in odd}).values()
        )

    into = f"{meta.db_table} ({', '.join(connection.ops.quote_name(field.column) for field in fields.values())})"
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.executemany(f"INSERT INTO {into} VALUES ({', '.join(['%s'] * len(fields))})", map(prepared, rows))
            return
        with cursor.copy(f"COPY {into} FROM STDIN") as copy:
            for row in rows:
                copy.write_row(prepared(row))


def add_conversations(world: dict, ages: range) -> None:
    """An age counts conversations back from the newest."""
    agent, oldest_first = Agent.objects.get(pk=world["agent_id"][0]), reversed(ages)
    while batch := list(islice(oldest_first, 2000)):
        with transaction.atomic():
            _add_batch(world, agent, batch)


def _add_batch(world: dict, agent: Agent, ages: list[int]) -> None:
    conversations, messages, entries, cases, now = [], [], [], [], timezone.now()
    for age in ages:
        at, texts = now - EVERY * (age + 1), _texts(age)
        key, sent_at = str(ULID.from_datetime(at)).lower(), connection.ops.adapt_datetimefield_value(at)
        row = {"id": f"cnv_{key}", "external_id": f"wa-{age}", "preview": texts[-1], "last_message_at": at}
        row |= {"contact": {"name": f"María {texts[1].split()[0].title()}", "phone": f"+57300{age * 97:07}"}}
        closing = {"status": "closed", "close_reason": "handoff" if age % 9 == 0 else "resolved", "closed_at": at}
        conversations.append(row | {"handed_off": age % 9 == 0} | (closing if age >= OPEN else {}))
        words = searchable(*row["contact"].values(), row["external_id"], texts)
        entries.append({"conversation_id": row["id"], "words": words})
        for position, text in enumerate(texts):
            said = {"role": "agent", "node_id": "saludo", "end_node_id": "agendar"} if position % 2 else {}
            place = {"id": f"msg_{key[:-2]}{position:02}", "conversation_id": row["id"], "position": position}
            messages.append(place | said | {"text": text, "sent_at": str(sent_at)})
        if age % ONE_CASE_IN == 0:
            about = {"id": f"evc_{key}", "conversation_id": row["id"], "reply_message_id": messages[-1]["id"]}
            cases.append(about | {"status": ("kept", "open", "dismissed")[age % 3]})
    owner = {"workspace_id": agent.workspace_id, "agent": agent}
    write(
        Conversation(**owner, message_count=MESSAGES_EACH, next_position=MESSAGES_EACH, has_reply=True), conversations
    )
    write(Message(role="contact"), messages)
    write(SearchEntry(), entries)
    write(Case(**owner, source="authored", feedback_kind="incomplete", expectation="Ofrecer otra sede."), cases)
    write(Thread(channel_id=world["channel_id"][0]), ({"conversation_id": row["id"]} for row in conversations))
    lines = ({"conversation_id": row["id"], "line": age} for age, row in zip(ages, conversations, strict=True))
    write(Line(owner_id=world["import_id"][0], outcome="added", messages=MESSAGES_EACH), lines)


def _texts(age: int) -> list[str]:
    draw = random.Random(age)
    marks = [IN_ALL, *[IN_SOME] * (age % 100 == 0), *[IN_OLD] * (age >= 2000), *[IN_ONE] * (age == 1500)]
    texts = [" ".join(draw.choices(FREQUENT_FIRST, k=12)) for _ in range(MESSAGES_EACH)]
    return [f"{texts[0]} {' '.join(marks)}", *texts[1:-1], f"{texts[-1]} {BAD * (age % 7 == 0)}"]


@transaction.atomic
def copy_run(run: Run, results: int) -> str:
    """Another ended run like this one, with that many of its results."""
    copy_id, items = new_id(run.prefix), run.results.order_by("position")[:results]
    write(run, [{"id": copy_id, "name": copy_id, "total": results}], Run)
    write(run, [{"run_ptr_id": copy_id}])
    changes = (
        {"id": new_id("res"), "position": position, "conversation_id": conversation_id}
        for position, conversation_id in items.values_list("position", "conversation_id")
    )
    write(items[0], [change | {"run_id": copy_id} for change in changes])
    return copy_id
