"""A webhook's changes as events, not yet stored. Fields that Raíz has no use for give none."""

from collections.abc import Iterator
from datetime import UTC, datetime

from django.utils import timezone

from raiz.conversations.models import Role
from raiz.whatsapp import codes
from raiz.whatsapp.inbound.texts import text_of, wants_answer
from raiz.whatsapp.models import Event, EventKind
from raiz.whatsapp.payloads import Payload

ACCOUNT_TROUBLE = {
    "ACCOUNT_DELETED",
    "ACCOUNT_OFFBOARDED",
    "ACCOUNT_RESTRICTION",
    "ACCOUNT_VIOLATION",
    "DISABLED_UPDATE",
    "PARTNER_APP_UNINSTALLED",
    "PARTNER_REMOVED",
}


def events_of(change: Payload) -> Iterator[Event]:
    value = change["value"]
    match change["field"].text():
        case "messages":
            yield from _live(value, value["messages"], Role.CONTACT)
            yield from map(_status, value["statuses"])
            if value["errors"] and not (value["messages"] or value["statuses"]):
                yield _problem(_code(value))
        case "smb_message_echoes":
            yield from _live(value, value["message_echoes"], Role.TEAM)
        case "history":
            yield from _history(value)
        case "account_update" if value["event"].text() in ACCOUNT_TROUBLE:
            if value["ban_info"]["waba_ban_state"].text() != "REINSTATE":
                yield _problem(codes.ACCOUNT)


def _live(value: Payload, messages: Payload, role: Role) -> Iterator[Event]:
    profiles = {key: one for one in value["contacts"] for key in (one["wa_id"].text(), one["user_id"].text()) if key}
    side = "from" if role == Role.CONTACT else "to"
    for message in messages:
        event = _said(message, EventKind.MESSAGE, role, message[side].text(40), message[f"{side}_user_id"].text())
        _describe_contact(event, profiles.get(event.user_id) or profiles.get(event.phone) or Payload(None))
        kind = message["type"].text()
        body = message[kind]
        if kind == "edit":
            event.kind, event.about, event.text = (
                EventKind.EDIT,
                body["original_message_id"].text(),
                text_of(body["message"]),
            )
        elif kind == "revoke":
            event.kind, event.about, event.text = EventKind.REVOKE, body["original_message_id"].text(), ""
        elif kind == "system":
            event.kind, event.user_id = EventKind.IDENTITY, body["previous_user_id"].text() or event.user_id
            event.facts = {"phone": body["wa_id"].text(40), "user_id": body["user_id"].text()}
        elif kind == "audio" and role == Role.CONTACT:
            event.facts = {"audio": body["id"].text()}
        # A reaction that is taken back says nothing, and one by the team is no answer.
        is_noise = kind == "reaction" and (role == Role.TEAM or not body["emoji"])
        if event.wamid and (event.phone or event.user_id) and not (is_noise or message["group_id"]):
            yield event


def _history(value: Payload) -> Iterator[Event]:
    for chunk in value["history"]:
        if chunk["errors"]:
            yield _problem(_code(chunk))
        for thread in chunk["threads"]:
            yield from _past_messages(thread)
        if (progress := chunk["metadata"]["progress"].number()) is not None:
            yield Event(kind=EventKind.HISTORY_PROGRESS, facts={"progress": min(progress, 100)})
    for message in (*value["messages"], *value["message_echoes"]):
        wamid = message["id"].text()
        yield Event(kind=EventKind.HISTORY_MEDIA, wamid=f"media:{wamid}"[:200], about=wamid, text=text_of(message))


def _past_messages(thread: Payload) -> Iterator[Event]:
    known_as, context = thread["id"].text(), thread["context"]
    is_user_id = "." in known_as
    phone = context["wa_id"].text(40) or ("" if is_user_id else known_as[:40])
    user_id = context["user_id"].text() or (known_as if is_user_id else "")
    for message in thread["messages"]:
        is_theirs = ({message["from"].text(), message["from_user_id"].text()} - {""}) & {phone, user_id}
        event = _said(message, EventKind.HISTORY, Role.CONTACT if is_theirs else Role.TEAM, phone, user_id)
        if event.wamid and (phone or user_id):
            yield event


def _said(message: Payload, kind: EventKind, role: Role, phone: str, user_id: str) -> Event:
    return Event(
        kind=kind,
        role=role,
        phone=phone.removeprefix("+"),
        user_id=user_id,
        wamid=message["id"].text(),
        text=text_of(message),
        wants_answer=role == Role.CONTACT and wants_answer(message),
        sent_at=_time(message),
    )


def _describe_contact(event: Event, contact: Payload) -> None:
    username = contact["profile"]["username"].text(100).removeprefix("@")
    event.name = contact["profile"]["name"].text() or (username and f"@{username}")
    event.phone = event.phone or contact["wa_id"].text(40)
    event.user_id = event.user_id or contact["user_id"].text()


def _status(status: Payload) -> Event:
    tracker = status["biz_opaque_callback_data"].text()
    facts = {"status": status["status"].text(), "tracker": tracker, "code": _code(status)}
    return Event(kind=EventKind.STATUS, about=status["id"].text(), facts=facts, sent_at=_time(status))


def _problem(code: str) -> Event:
    return Event(kind=EventKind.PROBLEM, facts={"code": code})


def _code(holder: Payload) -> str:
    return holder["errors"].first["code"].text(30) or codes.UNKNOWN


def _time(item: Payload) -> datetime:
    """Never in the future, where it would hold the window open."""
    now, seconds = timezone.now(), item["timestamp"].number()
    return datetime.fromtimestamp(seconds, UTC) if seconds and seconds < now.timestamp() else now
