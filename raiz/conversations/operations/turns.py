"""The agent's turn in a stored conversation: begun and finished in short transactions, and taken outside any."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import partial
from typing import TypeVar

from asgiref.sync import async_to_sync
from django.db import InterfaceError, OperationalError, connection, transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from raiz.agents.problems import require_own_runtime, require_valid_flow
from raiz.common.access import Actor, Scope, needs
from raiz.common.errors import DomainError, InvalidState
from raiz.common.lookups import found
from raiz.conversations import hooks, store, waiting
from raiz.conversations.models import HEARD, Conversation, Message, Origin, Role
from raiz.conversations.operations.conversations import lock_conversation, require_open
from raiz.jobs.provider_watch import models_for_reply
from raiz.llm.errors import Failed, Failure
from raiz.llm.lineup import Lineup
from raiz.runtime.content import Content
from raiz.runtime.deployments import Deployments
from raiz.runtime.integrations import Integrations
from raiz.runtime.target import make_target
from raiz.runtime.transcript import Contact, Said
from raiz.runtime.turn import Turn
from raiz.workspaces.providers import explain, provider_for
from raiz.workspaces.secrets import deployments_of, integrations_of

logger = logging.getLogger(__name__)

Result = TypeVar("Result")

PATIENCE = 60  # Seconds beyond the turn's own that a contact waits for a troubled provider, before the team takes over.
TIME_TO_SAVE = 30
KEEP_TRYING = 3600  # Seconds for which finished work waits for a database that is locked, full or away.
TRY_EVERY = 1
HANDED_BACK = Said(
    Role.CONTACT,
    "[A note from the system, not from the contact: the team has handed this conversation back to you without "
    "answering. The contact is still waiting. Answer their last message.]",
)


class TurnInProgress(DomainError):
    code = "TURN_IN_PROGRESS"


class TurnFailed(DomainError):
    code = "TURN_FAILED"
    status = 502


@dataclass(frozen=True)
class BegunTurn:
    conversation_id: str
    position: int
    history: list[Said]
    content: Content
    version_id: str | None
    lineup: Lineup
    integrations: Integrations
    contact: Contact
    deployments: Deployments | None

    def take(self) -> Turn:
        if not connection.in_atomic_block:
            connection.close()  # Many turns wait for a model at once, and PostgreSQL has few connections.
        return async_to_sync(self._take)()

    async def _take(self) -> Turn:
        async with models_for_reply(self.lineup) as models:
            model, now = self.lineup.resolve(self.content.model), timezone.now()
            agent = make_target(
                self.content,
                models,
                model,
                now=now,
                contact=self.contact,
                tools=self.integrations,
                deployments=self.deployments,
            )
            return await agent.take_turn_within(self.lineup.turn_timeout + PATIENCE, self.history)


def longest_turn(turn_timeout: float) -> float:
    """The seconds that a turn is given, from its beginning until it is saved."""
    return turn_timeout + PATIENCE + TIME_TO_SAVE


@needs(Scope.WRITE_CONVERSATIONS, Scope.READ_AGENTS)
def reply(actor: Actor, conversation_id: str) -> Message:
    """The agent takes a turn. If it fails, the conversation is handed to the team."""
    with transaction.atomic():
        begun = begin_turn(lock_conversation(actor, conversation_id))
    turn = begun.take()
    message = finish_turn(begun, turn)
    if turn.failure:
        raise TurnFailed(explain(turn.failure.code, turn.failure.detail), errorCode=turn.failure.code)
    return message


def begin_turn(conversation: Conversation, *, is_handed_back: bool = False) -> BegunTurn:
    """The conversation is locked. Live traffic gets the live content; the test chat, the draft."""
    if conversation.turn_position is not None:
        raise TurnInProgress(_("The agent is already replying in this conversation. Wait for its reply."))
    require_open(conversation)
    if conversation.handed_off:
        raise InvalidState(_("This conversation was handed over to the team, so the agent stays silent."))
    history = conversation.transcript()
    is_contacts_last = next((said.role for said in reversed(history) if said.is_heard), None) == Role.CONTACT
    if is_handed_back and (not is_contacts_last or history[-1].tool_calls):
        history.append(HANDED_BACK)  # A model needs something to reply to, and may have read that it should stop.
    elif not is_contacts_last:
        raise InvalidState(_("The agent only replies to the contact. Add the contact's message first."))
    agent, is_live = conversation.agent, conversation.origin == Origin.LIVE
    content = agent.content if is_live else agent.draft.content
    require_valid_flow(content)
    if is_live:
        require_own_runtime(content)
    provider = provider_for(conversation.workspace_id, content)

    conversation.turn_position = conversation.next_position
    conversation.next_position += 1
    conversation.turn_deadline = timezone.now() + timedelta(seconds=longest_turn(provider.turn_timeout))
    conversation.save()
    version_id = agent.live_id if content.sha256 == agent.live.stored.sha256 else None
    integrations = integrations_of(conversation.workspace_id, simulating=not is_live)
    known = conversation.contact
    contact = Contact(conversation.id, known.get("phone") or "", known.get("name") or "")
    if not is_live:
        contact = Contact.for_tests(conversation.id)
    position = conversation.turn_position
    deployments = deployments_of(conversation.workspace_id) if content.endpoint else None
    return BegunTurn(
        conversation.id, position, history, content, version_id, provider, integrations, contact, deployments
    )


def finish_turn(begun: BegunTurn, turn: Turn) -> Message:
    return persistently(partial(_finish_turn, begun, turn))


def persistently(transact: Callable[[], Result]) -> Result:
    """For a transaction that stores work which cannot be done again. It must be safe to repeat."""
    give_up_at, has_warned = time.monotonic() + KEEP_TRYING, False
    while True:
        try:
            return transact()
        except (OperationalError, InterfaceError) as fault:
            if time.monotonic() > give_up_at:
                raise
            if not has_warned:
                logger.warning("A reply cannot be saved yet. Trying again.", extra={"code": type(fault).__name__})
                has_warned = True
            if not connection.in_atomic_block:
                connection.close()
            time.sleep(TRY_EVERY)


@transaction.atomic
def _finish_turn(begun: BegunTurn, turn: Turn) -> Message:
    conversation = found(Conversation.objects.select_for_update(no_key=True), begun.conversation_id)
    if conversation.turn_position == begun.position:
        return record_turn(conversation, turn, begun.version_id)
    own = conversation.messages.filter(position__in=[begun.position, begun.position + 1], role=Role.AGENT)
    stored = own.filter(Q(position=begun.position) | Q(text=turn.text, latency_ms=turn.latency_ms)).last()
    if stored and stored.error_code != Failure.INTERRUPTED:
        return stored  # An earlier attempt was committed, and only its answer was lost.
    if stored and conversation.handed_off and conversation.turn_position is None:
        # It was given up on, and went to the team. They get the reply too, to send or not.
        conversation.turn_position = begun.position + 1
        store.make_room(conversation, conversation.turn_position)
        return record_turn(conversation, turn, begun.version_id)
    raise TurnFailed(explain(Failure.INTERRUPTED), errorCode=Failure.INTERRUPTED)


def fail_turn(conversation: Conversation, cause: Failure) -> None:
    """End the turn of a locked conversation as failed, whether it is under way or could not begin."""
    if conversation.turn_position is None:
        conversation.turn_position = conversation.next_position
        conversation.next_position += 1
    record_turn(conversation, Turn(failure=Failed(cause)))


def record_turn(conversation: Conversation, turn: Turn, version_id: str | None = None) -> Message:
    assert conversation.turn_position is not None
    said = replace(turn.as_message(timezone.now()), agent_version_id=version_id)
    message = Message.from_said(said, turn.failure.code if turn.failure else None)
    message.position = conversation.turn_position
    conversation.turn_position = conversation.turn_deadline = None
    answers_since = conversation.messages.filter(HEARD, role=Role.TEAM, position__gt=message.position)
    was_taken_over = conversation.handed_off or answers_since.exists()  # They may have handed it back already.
    conversation.escalated |= turn.escalated
    conversation.handed_off |= turn.handed_off or turn.failure is not None
    if turn.ending and conversation.is_open and not conversation.handed_off:
        conversation.close(turn.ending.outcome, turn.ending.label or None, said.sent_at)
    if conversation.handed_off and not answers_since.exists():
        waiting.start(conversation)  # Before the reply is stored, since that is no answer.
    store.insert(conversation, [message])
    for hook in hooks.after_turn:
        hook(conversation, message, turn, was_taken_over)
    return message
