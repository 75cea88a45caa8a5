"""What a candidate is given when a case is replayed, whatever the kind of case."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from django.utils import timezone

from evals.cases.models import Wording
from evals.simulation.world import form_of, system_calls
from raiz.common.json import Json
from raiz.conversations.models import Conversation, Origin
from raiz.conversations.transcripts import transcripts
from raiz.runtime.transcript import Reply, Said, reply_with

RECENT_CONVERSATIONS = 50


@dataclass(frozen=True)
class CaseInput:
    history: Sequence[Said]
    now: datetime | None
    node_id: str | None
    contact: Json = field(default_factory=dict)  # What a written case says of its contact.
    original: Reply | None = None  # The reply that the case was made from.
    scenario: Json | None = None

    @property
    def question(self) -> str:
        """What the contact asks for."""
        asked = (said.text for said in reversed(self.history) if said.role == "contact")
        return str(self.scenario["goal"]) if self.scenario else next(asked, "")


def inputs_of(cases: Sequence[Wording]) -> list[CaseInput | None]:
    """For cases, or a run's copies of them. None stands for one whose conversation was erased."""
    said = transcripts(case.conversation_id for case in cases if case.conversation_id)
    return [input_of(case, said[case.conversation_id]) for case in cases]


def input_of(case: Wording, conversation: Sequence[Said]) -> CaseInput | None:
    """The history before a stored reply is read from its conversation.

    A copy in each case would make a long chat with many corrections grow by the square of its length, and would be
    one more place for erasure to miss.
    """
    if case.reply_message_id:
        reply = reply_with(conversation, case.reply_message_id)
        return CaseInput(reply.history, reply.sent_at, reply.node_id, original=reply) if reply else None
    history = [Said(**message) for message in case.history or []]
    return CaseInput(history, case.now or timezone.now(), case.node_id, case.contact or {}, scenario=case.scenario)


def recorded_forms(agent_id: str) -> Json:
    """By tool, the form of its fullest recent answer to a real contact, for a model that plays the tool."""
    recent = Conversation.objects.filter(agent_id=agent_id, origin=Origin.LIVE).order_by("-id")[:RECENT_CONVERSATIONS]
    chats = transcripts(list(recent.values_list("id", flat=True))).values()
    forms = [(call["name"], form_of(call["result"])) for chat in chats for call in system_calls(chat)]
    return dict(sorted(forms, key=lambda pair: len(repr(pair[1]))))
