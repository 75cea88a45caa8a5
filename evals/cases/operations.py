from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from evals.cases.models import Case, Source, Status
from evals.cases.serializers import CaseChanges, CaseQuery, FeedbackChanges, FeedbackInput
from raiz.common.access import Actor, Scope, Stored, needs
from raiz.common.errors import InvalidInput, expect_version
from raiz.common.json import Json
from raiz.common.lookups import found
from raiz.conversations.models import Message
from raiz.conversations.operations import lock_conversation
from raiz.runtime.transcript import reply_with
from raiz.web.paging import Page, filters, paged
from raiz.web.serializers import validated


def cases_of(actor: Actor) -> QuerySet[Case]:
    return Case.objects.filter(workspace=actor.workspace)


def lock_case(actor: Actor, case_id: str) -> Case:
    return found(cases_of(actor).select_for_update(), case_id)


def messages_of(actor: Actor) -> QuerySet[Message]:
    return Message.objects.filter(conversation__workspace=actor.workspace)


@needs(Scope.WRITE_CONVERSATIONS, Scope.READ_AGENTS)
def record_feedback(actor: Actor, data: object) -> Stored[Case]:
    """Record what the team expected of an agent's reply. It contacts nobody, and changes no agent.

    A reply has one case, so recording again returns it. Feedback fills in a case only if it has no expectation.
    """
    fields = _without_blanks(validated(FeedbackInput, data))
    with transaction.atomic():
        conversation = lock_conversation(actor, fields.pop("conversation_id"))
        message = found(messages_of(actor), fields.pop("reply_message_id"))
        reply = reply_with(conversation.transcript(), message.id)
        if reply is None:
            raise InvalidInput.of("replyMessageId", _("Name a completed message of the agent in that conversation."))
        case = Case.objects.select_for_update().filter(reply_message_id=reply.id).first()
        if case is None:
            case = Case.of(conversation, reply, Source.AUTHORED, **fields)
            case.save(force_insert=True)
            return Stored(case, is_new=True)
        if not case.expectation:
            _fill_in(case, fields)
    return Stored(case, is_new=False)


@needs(Scope.WRITE_AGENTS, Scope.READ_CONVERSATIONS)
def replace_feedback(actor: Actor, case_id: str, data: object) -> Case:
    """Put new feedback in place of a case's expectation."""
    fields = _without_blanks(validated(FeedbackChanges, data))
    with transaction.atomic():
        case = lock_case(actor, case_id)
        expect_version(case.version, fields.pop("expected_version", None))
        _fill_in(case, fields)
    return case


@needs(Scope.READ_AGENTS, Scope.READ_CONVERSATIONS)
def list_cases(actor: Actor, data: object) -> Page[Case]:
    query = validated(CaseQuery, data)
    if message := messages_of(actor).filter(pk=query.get("reply_message_id")).first():
        reply = reply_with(message.conversation.transcript(), message.id)  # Any bubble names the whole reply.
        query["reply_message_id"] = reply.id if reply else message.id
    return paged(cases_of(actor).filter(**filters(query)).select_related("conversation"), query)


@needs(Scope.READ_AGENTS, Scope.READ_CONVERSATIONS)
def get_case(actor: Actor, case_id: str) -> Case:
    return found(cases_of(actor), case_id)


@needs(Scope.WRITE_AGENTS, Scope.READ_CONVERSATIONS)
def update_case(actor: Actor, case_id: str, data: object) -> Case:
    """Keep, dismiss or rewrite a case. Past runs keep what it said then."""
    fields = _without_blanks(validated(CaseChanges, data))
    with transaction.atomic():
        case = lock_case(actor, case_id)
        expect_version(case.version, fields.pop("expected_version", None))
        case.revise(**fields)
    return case


def _fill_in(case: Case, feedback: Json) -> None:
    feedback["preferred_response"] = feedback.get("preferred_response") or case.preferred_response
    case.revise(**feedback, status=Status.OPEN.value if case.status == Status.DISMISSED else case.status)


def _without_blanks(fields: Json) -> Json:
    return {name: None if isinstance(value, str) and not value.strip() else value for name, value in fields.items()}
