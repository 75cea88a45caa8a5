"""Making, finding, reviewing and editing cases."""

import hashlib
from collections.abc import Sequence
from datetime import datetime
from itertools import islice
from typing import TypedDict, Unpack

from django.db import transaction
from django.db.models import Count, F, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from evals.cases.finding import GREETINGS, UNEXPLAINED, mentioning, tagged
from evals.cases.models import MAX_TAGS, MAX_TOOL_RESULTS, Case, CaseStatus, Source
from evals.cases.sampling import SampleFilters, shuffled_cases
from raiz.agents.models import Agent
from raiz.agents.operations.agents import find_agent, lock_agent
from raiz.common.access import Actor, Scope, Stored, needs
from raiz.common.errors import InvalidInput, InvalidState, VersionConflict, expect_version
from raiz.common.json import Json
from raiz.common.lookups import found
from raiz.conversations.models import Message, Role
from raiz.conversations.operations.conversations import lock_conversation
from raiz.runtime.content import same_json
from raiz.runtime.transcript import reply_with
from raiz.web.paging import Page, Paging, filters, paged

READ = (Scope.READ_AGENTS, Scope.READ_CONVERSATIONS)
EDIT = (Scope.WRITE_AGENTS, Scope.READ_CONVERSATIONS)


class CaseValues(TypedDict, total=False):
    status: str
    key: str | None
    name: str | None
    tags: list[str]
    history: list[Json] | None
    scenario: Json | None
    now: datetime | None
    node_id: str | None
    contact: Json | None
    feedback_kind: str | None
    expectation: str | None
    preferred_response: str | None
    tool_results: list[Json]
    checks: list[Json]


def cases_of(actor: Actor) -> QuerySet[Case]:
    return Case.objects.filter(workspace=actor.workspace)


# Making


@needs(Scope.WRITE_CONVERSATIONS, Scope.READ_AGENTS)
def record_feedback(
    actor: Actor,
    conversation_id: str,
    reply_message_id: str,
    feedback_kind: str,
    expectation: str,
    preferred_response: str | None = None,
) -> Stored[Case]:
    """Record what the team expected of an agent's reply. It contacts nobody, and changes no agent.

    A reply has one case, so recording again returns it. Feedback fills in a case only if it has no expectation, or
    only a model's draft of one that nobody has kept.
    """
    with transaction.atomic():
        conversation = lock_conversation(actor, conversation_id)
        reply = reply_with(conversation.transcript(), found(_messages_of(actor), reply_message_id).id)
        if reply is None:
            raise InvalidInput.of("replyMessageId", _("Name a completed message of the agent in that conversation."))
        case = Case.objects.select_for_update().filter(reply_message_id=reply.id).first()
        if case is None:
            feedback = {"expectation": expectation, "preferred_response": preferred_response}
            case = Case.of(conversation, reply, Source.AUTHORED, feedback_kind=feedback_kind, **feedback)
            case.save(force_insert=True)
            return Stored(case, is_new=True)
        if not case.expectation or (case.model_written and case.status != CaseStatus.KEPT):
            _fill_in(case, feedback_kind, expectation, preferred_response)
    return Stored(case, is_new=False)


@needs(*EDIT)
def write_case(actor: Actor, agent_id: str, model_written: bool = False, **values: Unpack[CaseValues]) -> Stored[Case]:
    """Write a case with no conversation behind it. It needs an expectation or a check.

    A known `key` puts this body in place of that case, which keeps its status unless the body gives one.
    """
    with transaction.atomic():
        case = unsaved_case(lock_agent(actor, agent_id), **values)
        known = Case.objects.select_for_update().filter(agent_id=agent_id, key=case.key).first() if case.key else None
        if known is None:
            case.model_written = model_written
            case.save(force_insert=True)
            return Stored(case, is_new=True)
        if not known.is_written:
            raise _key_in_use()
        case.status = values.get("status", known.status)
        known.revise(**{name: getattr(case, name) for name in CaseValues.__annotations__})
    return Stored(known, is_new=False)


def unsaved_case(agent: Agent, **values: Unpack[CaseValues]) -> Case:
    """A written case that has been found whole."""
    case = Case(workspace_id=agent.workspace_id, agent=agent, source=Source.WRITTEN, **values)
    _require_whole(case)
    return case


@needs(*EDIT)
def sample_cases(actor: Actor, agent_id: str, count: int, **among: Unpack[SampleFilters]) -> Page[Case]:
    """Make open cases of live replies, drawn at random among those that have text and answer the contact.

    A tool, a range of scores and metadata each narrow the draw.
    """
    drawn = list(islice(shuffled_cases(find_agent(actor, agent_id), **among), count))
    Case.objects.bulk_create(drawn, ignore_conflicts=True)  # A reply that became a case meanwhile stays as it is.
    made = Case.objects.filter(pk__in=[case.id for case in drawn])
    return Page(list(made.select_related("conversation").order_by("-id")))


# Finding


class CaseFilters(Paging, total=False):
    agent_id: str
    conversation_id: str
    status: str
    source: str
    key: str


@needs(*READ)
def list_cases(
    actor: Actor,
    reply_message_id: str = "",
    tag: str = "",
    q: str = "",
    greetings: bool | None = None,
    **query: Unpack[CaseFilters],
) -> Page[Case]:
    cases = cases_of(actor).filter(**filters(dict(query)))
    if reply_message_id:
        message = _messages_of(actor).filter(pk=reply_message_id).first()
        reply = message and reply_with(message.conversation.transcript(), message.id)  # Any bubble names its reply.
        cases = cases.filter(reply_message_id=reply.id if reply else reply_message_id)
    if greetings is not None:
        cases = cases.filter(GREETINGS if greetings else ~GREETINGS)
    if tag:
        cases = tagged(cases, tag)
    return paged((mentioning(cases, q) if q else cases).select_related("conversation"), query)


@needs(*READ)
def get_case(actor: Actor, case_id: str) -> Case:
    return found(cases_of(actor), case_id)


@needs(*READ)
def count_cases(actor: Actor, agent_id: str) -> dict[str, int]:
    """By status. The greetings after a hand-over are counted apart from the other open cases."""
    cases = cases_of(actor).filter(agent_id=agent_id)
    counts = cases.exclude(GREETINGS).values_list("status").annotate(Count("id"))
    return dict.fromkeys(CaseStatus.values, 0) | dict(counts) | {"greetings": cases.filter(GREETINGS).count()}


@needs(*READ)
def count_unexplained(actor: Actor, agent_id: str) -> int:
    """The sampled replies for which a model could draft an expectation."""
    return cases_of(actor).filter(UNEXPLAINED, agent_id=agent_id).count()


@needs(*READ)
def tags_in_use(actor: Actor, agent_id: str) -> list[str]:
    lists = cases_of(actor).filter(agent_id=agent_id).values_list("tags", flat=True).distinct()
    return sorted({tag for tags in lists for tag in tags})


# Changing


@needs(*EDIT)
def update_case(actor: Actor, case_id: str, expected_version: int | None = None, **values: Unpack[CaseValues]) -> Case:
    """Keep, dismiss or rewrite a case. Past runs keep what it said then."""
    with transaction.atomic():
        lock_agent(actor, found(cases_of(actor), case_id).agent_id)  # Keys are unique within the agent.
        case = _lock_case(actor, case_id)
        expect_version(case.version, expected_version)
        if (key := values.get("key")) and case.agent.cases.filter(key=key).exclude(pk=case.id).exists():
            raise _key_in_use()
        is_redrafted = not case.is_written and values.get("expectation", case.expectation) != case.expectation
        case.revise(**values, model_written=case.model_written and not is_redrafted)
        _require_whole(case)
    return case


def digest_of(case: Case, fields: Sequence[str]) -> str:
    """A form sends back the digest of the fields that it showed, and so clashes only with a change to those."""
    return hashlib.sha256(repr([getattr(case, name) for name in fields]).encode()).hexdigest()


@needs(*EDIT)
def review_case(
    actor: Actor, case_id: str, shown: Sequence[str], seen: str, was_good: bool = False, **values: Unpack[CaseValues]
) -> Case:
    """Save a page's form. A case with no feedback makes its reply the standard, so keeping one takes `was_good`."""
    with transaction.atomic():
        lock_agent(actor, found(cases_of(actor), case_id).agent_id)
        before = _lock_case(actor, case_id)
        if digest_of(before, shown) != seen:
            raise VersionConflict(_("Someone else changed this case while you were editing it."))
        if was_good:
            values["status"] = CaseStatus.KEPT.value
        case = update_case(actor, case_id, **values)
        if case.is_standard and not (before.is_standard or was_good):
            raise InvalidInput.of("expectation", _("Write what you expected, or say that this reply was good."))
    return case


@needs(*EDIT)
def replace_feedback(
    actor: Actor,
    case_id: str,
    feedback_kind: str,
    expectation: str,
    preferred_response: str | None = None,
    expected_version: int | None = None,
) -> Case:
    """Put new feedback in place of a case's expectation."""
    with transaction.atomic():
        case = _lock_case(actor, case_id)
        expect_version(case.version, expected_version)
        _fill_in(case, feedback_kind, expectation, preferred_response)
    return case


@needs(*EDIT)
def add_tool_result(actor: Actor, case_id: str, name: str, arguments: Json, result: object) -> Case:
    """It takes the place of one for the same tool and arguments."""
    with transaction.atomic():
        case = _lock_case(actor, case_id)
        others = [one for one in case.tool_results if one["name"] != name or not same_json(one["arguments"], arguments)]
        if len(others) >= MAX_TOOL_RESULTS:
            raise InvalidState(_("A case can hold %(most)s results. Remove one first.") % {"most": MAX_TOOL_RESULTS})
        case.revise(tool_results=[*others, {"name": name, "arguments": arguments, "result": result}])
    return case


@needs(*EDIT)
def update_cases(
    actor: Actor,
    case_ids: Sequence[str],
    status: str | None = None,
    add_tags: Sequence[str] = (),
    remove_tags: Sequence[str] = (),
) -> Page[Case]:
    """Keep, dismiss or tag many cases. Either all of them change, or none does."""
    with transaction.atomic():
        cases = [_lock_case(actor, case_id) for case_id in sorted(set(case_ids), reverse=True)]
        for case in cases:
            tags = [tag for tag in dict.fromkeys([*case.tags, *add_tags]) if tag not in remove_tags]
            if len(tags) > MAX_TAGS:
                raise InvalidInput.of("addTags", _("A case can have %(most)s tags.") % {"most": MAX_TAGS})
            case.revise(status=status or case.status, tags=tags)
    return Page(cases)


@needs(*EDIT)
def dismiss_greetings(actor: Actor, agent_id: str) -> int:
    """Dismiss the open cases that came only from a person carrying on after a hand-over."""
    greetings = find_agent(actor, agent_id).cases.filter(GREETINGS)
    return greetings.update(status=CaseStatus.DISMISSED, version=F("version") + 1, updated_at=timezone.now())


@needs(*EDIT)
def delete_case(actor: Actor, case_id: str) -> None:
    """Delete a written case. Past runs keep their copies, and the gate keeps its attempts."""
    case = found(cases_of(actor), case_id)
    if not case.is_written:
        raise InvalidState(_("A case from a reply goes with its conversation. Dismiss it instead."))
    case.delete()


def _lock_case(actor: Actor, case_id: str) -> Case:
    return found(cases_of(actor).select_for_update(), case_id)


def _messages_of(actor: Actor) -> QuerySet[Message]:
    return Message.objects.filter(conversation__workspace=actor.workspace)


def _fill_in(case: Case, kind: str, expectation: str, preferred_response: str | None) -> None:
    case.revise(
        feedback_kind=kind,
        model_written=False,
        expectation=expectation,
        preferred_response=preferred_response or case.preferred_response,
        status=CaseStatus.OPEN.value if case.status == CaseStatus.DISMISSED else case.status,
    )


def _require_whole(case: Case) -> None:
    if not case.is_written:
        own = {"history": case.history, "scenario": case.scenario, "now": case.now, "nodeId": case.node_id}
        if given := [name for name, value in (own | {"contact": case.contact}).items() if value]:
            raise InvalidInput.of(given[0], _("A case from a reply takes this from its conversation."))
    elif bool(case.history) == bool(case.scenario):
        raise InvalidInput.of("history", _("Give either a history or a scenario."))
    elif case.history and case.history[-1]["role"] != Role.CONTACT:
        raise InvalidInput.of("history", _("End with the contact’s message: the agent writes the next one."))
    elif not (case.carries_feedback or case.checks):
        raise InvalidInput.of("expectation", _("Write what you expect, or add a check."))


def _key_in_use() -> InvalidInput:
    return InvalidInput.of("key", _("Another case of this agent has this key."))
