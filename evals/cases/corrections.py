"""What cases do when conversations change."""

from collections.abc import Iterator
from itertools import takewhile

from django.db.models import QuerySet

from evals.cases.models import Case, CaseStatus, Source
from raiz.common.access import Actor, Scope
from raiz.conversations.models import Conversation, Message, Role
from raiz.runtime.transcript import Reply, Said, joined, replies


def capture_corrections(conversation: Conversation, messages: list[Message]) -> None:
    """Team messages straight after a reply are what the team would rather have said."""
    new_ids = {message.id for message in messages}
    for reply, correction in _corrections(conversation):
        if not joined(said for said in correction if said.id in new_ids):
            continue
        case = Case.objects.select_for_update().filter(reply_message_id=reply.id).first()
        text_so_far = joined(said for said in correction if said.id not in new_ids) or None
        if case is None:
            Case.of(conversation, reply, Source.CORRECTION, preferred_response=joined(correction)).save(
                force_insert=True
            )
        elif (
            case.status == CaseStatus.OPEN and case.preferred_response == text_so_far
        ):  # Nobody has reviewed or edited it.
            case.revise(preferred_response=joined(correction))


def forget_messages(conversation: Conversation, messages: QuerySet[Message]) -> None:
    """A case goes with its reply. A correction that nobody has touched shrinks or goes with the team's messages."""
    gone = set(messages.values_list("id", flat=True))
    conversation.cases.filter(reply_message_id__in=messages.values("id")).delete()
    corrections = {reply.id: correction for reply, correction in _corrections(conversation)}
    for case in conversation.cases.select_for_update().filter(status=CaseStatus.OPEN):
        correction = corrections.get(case.reply_message_id or "", [])
        if case.preferred_response != joined(correction):
            continue
        remaining = joined(said for said in correction if said.id not in gone) or None
        if remaining or case.expectation or case.source != Source.CORRECTION:
            case.revise(preferred_response=remaining)
        else:
            case.delete()


def guard_kept_cases(actor: Actor, conversations: QuerySet[Conversation]) -> None:
    """Erasing a kept case weakens the gate, so it takes the right to change agents."""
    # The lock waits for a run that is copying these cases, so that its copies are erased too.
    cases = Case.objects.filter(conversation__in=conversations).select_for_update().order_by("-id")
    if CaseStatus.KEPT in cases.values_list("status", flat=True):
        actor.require(Scope.WRITE_AGENTS)


def _corrections(conversation: Conversation) -> Iterator[tuple[Reply, list[Said]]]:
    """Each reply, with the team's messages straight after it."""
    transcript = [said for said in conversation.transcript() if not said.failed]
    for reply in replies(transcript):
        following = (transcript[position] for position in range(reply.start + len(reply.bubbles), len(transcript)))
        yield reply, list(takewhile(lambda said: said.role == Role.TEAM, following))
