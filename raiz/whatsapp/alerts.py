"""Telling the team. A notification names the contact, so it is erased with their conversation."""

from enum import StrEnum

from django.db.models import QuerySet
from django.utils import timezone

from raiz.common.json import Json
from raiz.conversations.models import Conversation
from raiz.llm.errors import Failure
from raiz.whatsapp.models import Channel
from raiz.workspaces.models import MemberRole, Notification, User

TEAM_NEEDED = "whatsapp_needs_team"
CHANNEL_PROBLEM = "whatsapp_problem"


class Reason(StrEnum):
    ESCALATED = "escalated"
    HANDED_OVER = "handed_over"
    WROTE = "wrote"  # In a conversation that the team has.
    NOT_ANSWERED = "not_answered"
    NOT_DELIVERED = "not_delivered"
    TOO_LATE = "too_late"


def tell_team(conversation: Conversation, reason: Reason) -> None:
    """Not again for someone who has yet to read the same."""
    told = _unread(conversation).filter(facts__reason=reason.value).values("user_id")
    untold = _members(conversation.workspace_id, MemberRole.EDITOR, MemberRole.ADMIN).exclude(pk__in=told)
    about = {"conversationId": conversation.id, "agentId": conversation.agent_id, "contact": conversation.title}
    _notify(untold, TEAM_NEEDED, about | {"reason": reason.value})


def mark_attended(conversation: Conversation) -> None:
    """Someone has dealt with it, so the others need not."""
    _unread(conversation).update(read_at=timezone.now())


def report_problem(channel: Channel, code: str) -> None:
    """Once for each new problem, however many messages meet it."""
    if Channel.objects.filter(pk=channel.pk).exclude(problem=code).update(problem=code):
        admins = _members(channel.workspace_id, MemberRole.ADMIN)
        _notify(admins, CHANNEL_PROBLEM, {"number": channel.display_number, "code": code})


def report_turn_problem(channel: Channel, code: str) -> None:
    """Empty after a turn that went well. Admins are told only of a cause that will not pass by itself."""
    stale = Channel.objects.filter(pk=channel.pk).exclude(turn_problem=code)
    # Reading first spares SQLite's write lock.
    if stale.exists() and stale.update(turn_problem=code) and code not in ("", *Failure):
        admins = _members(channel.workspace_id, MemberRole.ADMIN)
        _notify(admins, CHANNEL_PROBLEM, {"number": channel.display_number, "code": code})


def clear_problem(channel: Channel) -> None:
    Channel.objects.filter(pk=channel.pk, problem=channel.problem).update(problem="")


def _unread(conversation: Conversation) -> QuerySet[Notification]:
    return Notification.objects.filter(kind=TEAM_NEEDED, read_at=None, facts__conversationId=conversation.id)


def _members(workspace_id: str, *roles: MemberRole) -> QuerySet[User]:
    return User.objects.filter(membership__workspace_id=workspace_id, membership__role__in=roles)


def _notify(users: QuerySet[User], kind: str, facts: Json) -> None:
    Notification.objects.bulk_create(Notification(user=user, kind=kind, facts=facts) for user in users)
