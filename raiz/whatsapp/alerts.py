"""Telling the team. A notification holds no name, number or text of a contact."""

from collections.abc import Collection
from enum import StrEnum

from django.utils import timezone

from raiz.common.json import Json
from raiz.conversations.models import Conversation
from raiz.whatsapp.models import WINDOW, Channel
from raiz.workspaces.models import Notification, Role, User

NEEDS_TEAM = "whatsapp_needs_team"
CHANNEL_PROBLEM = "whatsapp_problem"


class Reason(StrEnum):
    ESCALATED = "escalated"
    HANDED_OVER = "handed_over"
    WROTE = "wrote"  # In a conversation that the team has.
    NOT_ANSWERED = "not_answered"
    NOT_DELIVERED = "not_delivered"
    TOO_LATE = "too_late"


def hand_over(conversation: Conversation, reason: Reason) -> None:
    """Put a locked conversation among those that wait for the team, unless it is long over."""
    last_activity = conversation.last_message_at or conversation.created_at
    if conversation.is_open or timezone.now() - last_activity < WINDOW:
        conversation.reopen()
        conversation.handed_off = True
        conversation.save()
    tell_team(conversation, reason)


def tell_team(conversation: Conversation, reason: Reason) -> None:
    _notify(conversation.workspace_id, NEEDS_TEAM, {"conversationId": conversation.id, "reason": reason.value})


def report_problem(channel: Channel, code: str) -> None:
    """Once for each new problem, however many messages meet it."""
    if Channel.objects.filter(pk=channel.pk).exclude(problem=code).update(problem=code):
        _notify(channel.workspace_id, CHANNEL_PROBLEM, {"number": channel.display_number, "code": code}, [Role.ADMIN])


def _notify(workspace_id: str, kind: str, facts: Json, roles: Collection[Role] = (Role.EDITOR, Role.ADMIN)) -> None:
    same = {f"facts__{name}__iexact": value for name, value in facts.items()}
    told = Notification.objects.filter(kind=kind, read_at=None, **same)
    members = User.objects.filter(membership__workspace_id=workspace_id, membership__role__in=roles)
    untold = members.exclude(pk__in=told.values("user_id"))
    Notification.objects.bulk_create(Notification(user=user, kind=kind, facts=facts) for user in untold)
