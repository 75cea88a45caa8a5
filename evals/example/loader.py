"""Loads an agent's folder through the same operations as the API."""

from pathlib import Path

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from evals.cases.operations import cases_of, record_feedback, update_case
from evals.cases.serializers import CaseChanges, FeedbackInput
from evals.example.folder import CLINIC, blaming, read_agent, read_conversations
from evals.example.script import Script, perform
from raiz.agents.models import Agent
from raiz.agents.operations import agents_of, create_agent
from raiz.agents.serializers import AgentInput
from raiz.common.access import Actor, Scope, needs
from raiz.common.errors import InvalidInput
from raiz.common.json import Json
from raiz.conversations.models import Message
from raiz.conversations.operations import create_conversation
from raiz.web.serializers import arguments, validated
from raiz.workspaces.models import Workspace

FEEDBACK_FIELDS = ("feedbackKind", "expectation", "preferredResponse")


@needs(Scope.WRITE_AGENTS, Scope.WRITE_CONVERSATIONS)
def load(actor: Actor, folder: Path = CLINIC) -> Agent:
    """Load all of the folder or none of it. If the workspace has an agent of its name, return that one untouched."""
    fields = read_agent(folder)
    conversations = list(read_conversations(folder))
    with transaction.atomic():
        Workspace.objects.select_for_update(no_key=True).get(pk=actor.workspace.pk)  # A double click loads once.
        if loaded := agents_of(actor).filter(name=str(fields.get("name")).strip()).order_by("id").first():
            return loaded
        with blaming(folder / "agent.yaml"):
            agent = create_agent(actor, **arguments(AgentInput, fields))
        now, scripts = timezone.now(), {}
        for place, written in conversations:
            with blaming(place):
                scripts[place] = perform(written, agent, now)
        # Oldest first, because lists go by when a thing was stored.
        for place in sorted(scripts, key=lambda place: scripts[place].start):
            with blaming(place):
                _store(actor, scripts[place])
    return agent


def _store(actor: Actor, script: Script) -> None:
    conversation, is_new = create_conversation(actor, script.conversation)
    if not is_new:
        raise InvalidInput.of("externalId", _("Another conversation has this one. Give each its own."))
    for position, case in script.cases.items():
        _make_case(actor, conversation.messages.all()[position], case)


def _make_case(actor: Actor, reply: Message, written: Json) -> None:
    case = cases_of(actor).filter(reply_message_id=reply.id).first()  # A team's correction has made it already.
    if case is None:
        feedback = {name: written[name] for name in FEEDBACK_FIELDS if name in written}
        ids = {"conversationId": reply.conversation_id, "replyMessageId": reply.id}
        case = record_feedback(actor, **validated(FeedbackInput, feedback | ids)).row
    update_case(actor, case.id, **validated(CaseChanges, written))
