"""Whether a contact is waiting for a person, and since when. That is `Conversation.waiting_since`, and nothing else.

A wait starts with a hand-over, a failed turn or a failed delivery. It ends when the contact is answered, or a person
closes the conversation. Callers of `start`, `stop` and `follow_messages` hold the conversation's lock.
"""

import logging
from datetime import datetime, timedelta
from itertools import dropwhile, takewhile

from django.conf import settings
from django.core.mail import send_mail
from django.db import transaction
from django.db.models import Count, F, Min, QuerySet
from django.template.loader import render_to_string
from django.utils import timezone, translation
from django.utils.translation import ngettext
from django_q.tasks import async_task

from raiz.common.json import Json
from raiz.conversations.models import HEARD, Conversation, MessageStatus, Origin, Role
from raiz.workspaces.models import MemberRole, User

logger = logging.getLogger(__name__)

LONG_WAIT = timedelta(minutes=15)
MAIL_EVERY = timedelta(minutes=5)  # Waits that grow long within the same five minutes share one email.


def start(conversation: Conversation, *, after_reply: bool = False) -> None:
    """The wait counts from the contact's first unanswered message. With `after_reply`, the last reply was no answer."""
    if conversation.waiting_since or not conversation.is_open or conversation.origin != Origin.LIVE:
        return
    latest_first = conversation.messages.filter(HEARD).reverse().values_list("role", "sent_at")
    before_reply = dropwhile(lambda said: after_reply and said[0] == Role.AGENT, latest_first)
    times = [sent_at for _role, sent_at in takewhile(lambda said: said[0] == Role.CONTACT, before_reply) if sent_at]
    conversation.waiting_since = min([*times, timezone.now()])
    conversation.remind_at = _mail_time(max(conversation.waiting_since + LONG_WAIT, timezone.now()))
    conversation.save(update_fields=["waiting_since", "remind_at"])


def stop(conversation: Conversation) -> None:
    if conversation.waiting_since:
        conversation.waiting_since = conversation.remind_at = None
        conversation.save(update_fields=["waiting_since", "remind_at"])


def follow_messages(conversation: Conversation, added: int) -> None:
    """For the last `added` messages, which an API client recorded and so has delivered itself."""
    if not conversation.is_open:
        return
    latest_first = conversation.messages.filter(undelivered=False).reverse()
    answers = {Role.TEAM} if conversation.handed_off else {Role.TEAM, Role.AGENT}
    if conversation.waiting_since and any(
        role in answers and status == MessageStatus.COMPLETED
        for role, status in latest_first.values_list("role", "status")[:added]
    ):
        stop(conversation)
    if conversation.handed_off:
        if latest_first.filter(HEARD).values_list("role", flat=True).first() != Role.TEAM:
            start(conversation, after_reply=True)
    elif latest_first.exclude(role=Role.CONTACT).values_list("status", flat=True).first() == MessageStatus.FAILED:
        start(conversation)


def queue_reminders() -> None:
    """A reminder falls due again until it has been mailed, so neither a crash nor the mail server loses it."""
    due = Conversation.objects.filter(remind_at__lte=timezone.now())
    if not (settings.EMAIL_URL and due.exists()):
        return
    with transaction.atomic():
        by_workspace: dict[str, list[str]] = {}
        for workspace_id, key in due.select_for_update(no_key=True, skip_locked=True).values_list("workspace", "id"):
            by_workspace.setdefault(workspace_id, []).append(key)
        for workspace_id, keys in by_workspace.items():
            due.filter(pk__in=keys).update(remind_at=_mail_time(timezone.now() + LONG_WAIT))
            async_task(f"{__name__}.{mail_reminder.__name__}", workspace_id, keys)


def mail_reminder(workspace_id: str, conversation_ids: list[str]) -> None:
    """To editors and admins. It names no contact, and quotes nothing that they wrote."""
    overdue = Conversation.objects.filter(pk__in=conversation_ids, remind_at__isnull=False)
    if not overdue.exists():
        return
    agents = by_agent(Conversation.objects.filter(workspace_id=workspace_id, waiting_since__isnull=False))
    count = sum(agent["count"] for agent in agents)
    roles = [MemberRole.EDITOR, MemberRole.ADMIN]
    has_reached_someone = False
    for user in User.objects.filter(membership__workspace_id=workspace_id, membership__role__in=roles):
        with translation.override(user.language):
            subject = ngettext(
                "%(count)s contact is waiting for a person", "%(count)s contacts are waiting for a person", count
            )
            body = render_to_string("conversations/reminder.txt", {"agents": agents, "site": settings.RAIZ_PUBLIC_URL})
        try:
            send_mail(subject % {"count": count}, body.strip(), None, [user.email])
            has_reached_someone = True
        except Exception:
            logger.exception("The email about contacts who are waiting was not sent.")
    if has_reached_someone:
        overdue.update(remind_at=None)


def by_agent(conversations: QuerySet[Conversation]) -> list[Json]:
    """Each `agent` of these, with its `name`, their `count`, and `since` when the longest wait runs. Longest first."""
    rows = conversations.values("agent", name=F("agent__name")).annotate(count=Count("id"), since=Min("waiting_since"))
    return [dict(row) for row in rows.order_by(F("since").asc(nulls_last=True))]


def _mail_time(earliest: datetime) -> datetime:
    return earliest + timedelta(seconds=-earliest.timestamp() % MAIL_EVERY.total_seconds())
