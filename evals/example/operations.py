"""Loads an agent's folder through the same operations as the API."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from evals.cases.models import Source
from evals.cases.operations import cases_of, record_feedback, update_case
from evals.cases.serializers import CaseChanges, FeedbackInput
from evals.example.script import Script, perform
from evals.suites.operations import push
from evals.suites.schemas import schema_of
from evals.suites.serializers import PushInput
from raiz.agents.models import Agent
from raiz.agents.operations.agents import agents_of, create_agent
from raiz.agents.serializers import AgentInput
from raiz.common.access import Actor, Scope, needs
from raiz.common.errors import DomainError, InvalidInput
from raiz.common.json import Json
from raiz.conversations.models import Message
from raiz.conversations.operations.conversations import create_conversation
from raiz.conversations.serializers import ConversationInput
from raiz.remote import agent_files
from raiz.remote.parsing import BadFile
from raiz.web.serializers import arguments, validated
from raiz.workspaces.models import Workspace

CLINIC = Path(__file__).with_name("clinic")
TOUR = "recorrido"  # The tag of the clinic's tests that are kept from the start.
FEEDBACK_FIELDS = ("feedbackKind", "expectation", "preferredResponse")


@needs(Scope.WRITE_AGENTS, Scope.WRITE_CONVERSATIONS)
def load(actor: Actor, path: Path = CLINIC) -> Agent:
    """Load all of an agent's files or none. If the workspace has an agent of its name, return that one untouched."""
    files = agent_files.read(path, schema_of)
    conversations = {
        f"{file}, conversation {number}": conversation
        for file, written in agent_files.read_lists(path / "conversations", "conversations")
        for number, conversation in enumerate(written, 1)
    }
    tests = files.tests or []
    if path == CLINIC:  # The gate asks for every kept case, and the trial model takes a minute or two for each.
        tests = [test | {"status": "kept" if TOUR in test["tags"] else "open"} for test in tests]
    with transaction.atomic():
        Workspace.objects.select_for_update(no_key=True).get(pk=actor.workspace.pk)  # A double click loads once.
        if loaded := agents_of(actor).filter(name=str(files.fields.get("name")).strip()).order_by("id").first():
            return loaded
        try:
            agent = create_agent(actor, **arguments(AgentInput, files.fields))
            _store_conversations(actor, agent, conversations)
            push(actor, agent.id, **arguments(PushInput, {"tests": tests}))
        except DomainError as error:
            raise files.blame(error.code, error.details) or error from None
        agent.cases.filter(source=Source.WRITTEN).update(model_written=path == CLINIC)
    return agent


def _store_conversations(actor: Actor, agent: Agent, conversations: Json) -> None:
    now, scripts = timezone.now(), {}
    for place, written in conversations.items():
        with _blaming(place):
            scripts[place] = perform(written, agent, now)
    # Oldest first, because lists go by when a thing was stored.
    for place in sorted(scripts, key=lambda place: scripts[place].start):
        with _blaming(place):
            _store(actor, scripts[place])


@contextmanager
def _blaming(place: str) -> Iterator[None]:
    try:
        yield
    except DomainError as error:
        raise BadFile.at(place, error.message) from None


def _store(actor: Actor, script: Script) -> None:
    conversation, is_new = create_conversation(actor, **validated(ConversationInput, script.conversation))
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
