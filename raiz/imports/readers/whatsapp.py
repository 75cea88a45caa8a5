"""WhatsApp's "Export chat": a text file, or a zip with one or more of them."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from operator import attrgetter

from django.utils.translation import gettext as _

from raiz.common.json import UNSTORABLE, storable
from raiz.conversations.limits import split_at_silences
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
from raiz.imports.readers.source import SourceFile, damaged_text
from raiz.imports.readers.whatsapp_text import NOTICE, YEARLESS, ChatEntry, entries, header_of
from raiz.imports.readers.words import plain

MAX_AUTHORS = 2000  # Twice what a group holds.
MAX_SLOTS = 100  # Dated lines in a row that may still be part of a message.


@dataclass
class ExportedChat:
    source: SourceFile
    part: str
    authors: Counter[str] = field(default_factory=Counter)  # In the order in which they first wrote.
    order: DateOrder = field(default_factory=DateOrder)


def recognises(source: SourceFile) -> bool:
    if YEARLESS.match(source.start):
        raise Unreadable(_("These messages were copied from a phone, and their dates have no year. Use Export chat."))
    return bool(_chat_files(source))


def read(source: SourceFile, options: ReadOptions) -> Iterator[Item]:
    files = _chat_files(source)
    chats = [_survey(ExportedChat(file, file.member if len(files) > 1 else "")) for file in files]
    questions = _questions(chats, options)
    yield from questions
    if any(question.answer is None for question in questions):
        return
    business, written_by = questions[0].answer, questions[1].answer
    for chat in chats:
        roles = {business: "agent" if written_by == "agent" else "team"}
        contact = next((author for author in chat.authors if author != business), "")
        skipped: list[Skipped] = []
        for run in split_at_silences(_said(chat, roles, options, skipped.append), attrgetter("time")):
            yield from skipped
            skipped.clear()
            yield _conversation(run, contact, options)
        yield from skipped


def _chat_files(source: SourceFile) -> list[SourceFile]:
    inside = [SourceFile(source.file, name, name) for name in source.members if name.lower().endswith(".txt")]
    return [
        file
        for file in (inside if source.members else [source])
        if file.suffix not in (".csv", ".tsv") and file.encoding and any(map(header_of, islice(file.lines(), 20)))
    ]


def _survey(chat: ExportedChat) -> ExportedChat:
    for entry in entries(chat.source.lines()):
        if entry.stamp and (author := entry.author):
            chat.order.see(entry.stamp)
            chat.authors[storable(author)] += 1
            if len(chat.authors) > MAX_AUTHORS:
                raise Unreadable(_("The chat has more than %(limit)s authors.") % {"limit": MAX_AUTHORS})
        elif NOTICE.search(entry.rest):
            chat.order.see(entry.stamp)
    return chat


def _questions(chats: list[ExportedChat], options: ReadOptions) -> list[ImportQuestion]:
    authors = Counter(author for chat in chats for author in chat.authors)  # The business is in every chat.
    if not authors:
        raise Unreadable(_("The chat holds no messages."))
    named = options.answers.get("business", "")
    alike = [author for author in authors if plain(author) == plain(named) != ""]
    business = named if named in authors else alike[0] if len(alike) == 1 else None
    choices = {author: author for author, _count in authors.most_common()}
    writers = {"agent": _("An agent (a bot)"), "person": _("A person on the team")}
    orders = [question for chat in chats if (question := chat.order.question(options))]
    return [
        ImportQuestion("business", _("Which author is the business?"), choices, business),
        options.ask("writtenBy", _("Who wrote the business's messages?"), writers, default="agent"),
        *orders[:1],
    ]


def _said(
    chat: ExportedChat, roles: dict[str | None, str], options: ReadOptions, skip: Callable[[Skipped], None]
) -> Iterator[ChatLine]:
    order = chat.order.settled(options)
    for entry in _with_their_lists(entries(chat.source.lines()), order, options):
        place, author, text = FilePlace(entry.line, chat.part), entry.author, entry.text
        if not entry.stamp:
            skip(Skipped(place, _("It comes before the first message."), is_bad=False))
        elif author is None:
            skip(Skipped(place, _("It is a notice from WhatsApp, or has no author."), is_bad=False))
        elif not text.strip():
            skip(Skipped(place, _("The message is empty."), is_bad=False))
        elif UNSTORABLE.search(entry.rest):
            skip(Skipped(place, damaged_text()))
        elif time := parse_time(entry.stamp, order, options.zone):
            yield ChatLine(place, roles.get(author, "contact"), text, time)
        else:
            skip(Skipped(place, not_a_date(entry.stamp)))


def _with_their_lists(chat: Iterator[ChatEntry], order: str, options: ReadOptions) -> Iterator[ChatEntry]:
    """An offered slot, `4/1/27 09:30 - Dr. Ruiz`, looks like a notice. It is dated after the next message, though."""
    held: list[ChatEntry] = []  # A message, and the authorless entries after it.
    for entry in chat:
        has_author = entry.author is not None
        if held and not has_author and len(held) <= MAX_SLOTS and not NOTICE.search(entry.rest):
            held.append(entry)
            continue
        now = parse_time(entry.stamp, order, options.zone) if held[1:] else None
        while now and held[1:] and (parse_time(held[1].stamp, order, options.zone) or now) > now:
            slot = held.pop(1)
            held[0].rest += slot.header + slot.rest
        yield from held
        held = [entry]
    yield from held


def _conversation(run: list[ChatLine], contact: str, options: ReadOptions) -> Found:
    """Known by its contact and its start, which a later export of the same chat repeats."""
    start = run[0].time.astimezone(options.zone).strftime("%Y-%m-%dT%H:%M") if run[0].time else ""
    who = hashlib.sha256((plain(contact) or contact).encode()).hexdigest()[:16]
    is_number = contact.startswith("+") and plain(contact).replace(" ", "").isdigit()
    known = {"phone": "+" + plain(contact).replace(" ", "")} if is_number else {"name": contact.lstrip("~ \u202f")}
    body = {
        "externalId": f"whatsapp-export:{who}:{start}",
        "channel": "whatsapp",
        "contact": {key: value for key, value in known.items() if value},
        "messages": [said.body() for said in run],
    }
    return Found(run[0].place, body)
