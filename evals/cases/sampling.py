from collections.abc import Iterator
from itertools import islice

from django.db.models import Exists, OuterRef

from evals.cases.models import Case, Source
from evals.cases.serializers import SampleInput
from raiz.agents.models import Agent
from raiz.agents.operations import find_agent
from raiz.common.access import Actor, Scope, needs
from raiz.common.paging import Page
from raiz.common.serializers import validated
from raiz.conversations.models import Message, MessageStatus, Origin, Role
from raiz.runtime.transcript import reply_with


@needs(Scope.WRITE_AGENTS, Scope.READ_CONVERSATIONS)
def sample_cases(actor: Actor, data: object) -> Page[Case]:
    """Make open cases of live replies, drawn at random among those that have text and answer the contact."""
    fields = validated(SampleInput, data)
    drawn = list(islice(_shuffled_cases(find_agent(actor, fields["agent_id"])), fields["count"]))
    Case.objects.bulk_create(drawn, ignore_conflicts=True)  # A reply that became a case meanwhile stays as it is.
    return Page(
        list(Case.objects.filter(pk__in=[case.id for case in drawn]).select_related("conversation").order_by("-id"))
    )


def _shuffled_cases(agent: Agent) -> Iterator[Case]:
    previous = Message.objects.filter(conversation=OuterRef("conversation"), position=OuterRef("position") - 1)
    first_bubbles = Message.objects.filter(
        Exists(previous.filter(role=Role.CONTACT)),
        ~Exists(Case.objects.filter(reply_message_id=OuterRef("pk"))),
        conversation__agent=agent,
        conversation__origin=Origin.LIVE,
        role=Role.AGENT,
        status=MessageStatus.COMPLETED,
    )
    for message_id, conversation_id in first_bubbles.order_by("?").values_list("id", "conversation_id"):
        for conversation in agent.conversations.filter(pk=conversation_id):
            reply = reply_with(conversation.transcript(), message_id)
            if reply and reply.text:
                yield Case.of(conversation, reply, Source.SAMPLE)
