"""A webhook's body is never stored, and its events last only until they are acted on. This covers those that wait."""

from datetime import timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from raiz.agents.models import Agent
from raiz.common.access import Actor
from raiz.common.errors import InvalidState
from raiz.conversations.models import Conversation, ConversationStatus, Message, Origin
from raiz.whatsapp import codes
from raiz.whatsapp.alerts import TEAM_NEEDED, clear_problem
from raiz.whatsapp.models import PENDING, Channel, Event, Receipt, Thread
from raiz.whatsapp.threads import same_contact
from raiz.workspaces.models import Notification

KEEP_FAILING = timedelta(days=1)  # The shortest retention period.
KEEP_RECEIPTS = timedelta(days=30)  # Meta repeats a webhook for up to 7 days.


def forget_conversations(actor: Actor, conversations: QuerySet[Conversation]) -> None:
    threads = list(Thread.objects.filter(conversation__in=conversations).select_related("conversation"))
    Notification.objects.filter(kind=TEAM_NEEDED, facts__conversationId__in=[one.pk for one in threads]).delete()
    for thread in threads:
        closed_at = thread.conversation.closed_at
        part_of_it = same_contact(thread) & (Q(sent_at__lte=closed_at) if closed_at else Q())
        about_it = Q(about__in=Message.objects.filter(conversation_id=thread.pk).values("external_id"))
        Event.objects.filter(part_of_it | about_it, channel_id=thread.channel_id).delete()


def _refuse_if_in_use(agent: Agent) -> None:
    """Deleting it would leave contacts unanswered, with nobody told. Some may remain from a number that it once had."""
    if agent.channels.filter(is_connected=True).exists():
        raise InvalidState(_("This agent answers a WhatsApp number. An admin must disconnect it first, in Settings."))
    unanswered = (
        Q(waiting_since__isnull=False)
        | Q(turn_position__isnull=False)
        | Q(whatsapp__answer_at__isnull=False)
        | Q(whatsapp__deliveries__state__in=PENDING)
    )
    if agent.conversations.filter(
        unanswered, origin=Origin.LIVE, status=ConversationStatus.OPEN, whatsapp__isnull=False
    ).exists():
        raise InvalidState(_("Contacts are waiting for this agent's team. Answer or close their conversations first."))


def forget_agent(agent: Agent) -> None:
    _refuse_if_in_use(agent)
    Notification.objects.filter(kind=TEAM_NEEDED, facts__agentId=agent.id).delete()


def forget_old() -> None:
    failing = Event.objects.filter(failures__gt=2, created_at__lt=timezone.now() - KEEP_FAILING)
    for old in (failing, Receipt.objects.filter(created_at__lt=timezone.now() - KEEP_RECEIPTS)):
        if old.exists():  # Reading first spares SQLite's write lock.
            old.delete()
    for channel in Channel.objects.filter(problem=codes.NOT_STORED).exclude(events__failures__gt=0):
        clear_problem(channel)  # So that the next one is reported too.
