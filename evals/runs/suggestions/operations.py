"""Asking for suggested cases, and reading what came of it."""

from collections.abc import Sequence
from typing import Unpack

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from evals.cases.finding import UNEXPLAINED
from evals.cases.models import Case
from evals.runs.costs.estimate import Estimate
from evals.runs.costs.forecast import Forecast
from evals.runs.costs.sizes import METER
from evals.runs.engine import operations as runs
from evals.runs.engine.cap import Cap
from evals.runs.engine.models import ACTIVE
from evals.runs.suggestions.job import existing, sampled_replies
from evals.runs.suggestions.models import Suggestion, SuggestionRun
from evals.runs.suggestions.subjects import CaseSubject, Topic, subjects_of
from evals.runs.suggestions.writer import CaseWriter
from raiz.agents.models import Agent
from raiz.agents.operations.agents import find_agent, lock_agent
from raiz.agents.problems import require_valid_flow
from raiz.common.access import Actor, Scope, needs
from raiz.common.errors import InvalidInput, InvalidState
from raiz.common.lookups import found
from raiz.web.paging import Page, Paging, paged
from raiz.workspaces.providers import configured_lineup

EVERYTHING = tuple(Topic.values)
MOST_REPLIES, REPLIES_MEASURED = 200, 20
CASE_TOKENS, SCENARIO_TOKENS, EXPECTATION_TOKENS = 240, 420, 70


@needs(Scope.WRITE_AGENTS, Scope.READ_CONVERSATIONS)
def suggest_cases(
    actor: Actor, agent_id: str, about: Sequence[str] = EVERYTHING, scenarios: bool = True, **cap: Unpack[Cap]
) -> SuggestionRun:
    """Have the judge's model propose cases for the draft, and expectations for sampled replies. All are left open."""
    with transaction.atomic():
        agent = lock_agent(actor, agent_id)
        if SuggestionRun.objects.filter(agent=agent, status__in=ACTIVE).exists():
            raise InvalidState(_("Cases are already being suggested for this agent. Wait for that to end."))
        subjects, replies = _chosen(agent, about)
        items = [Suggestion(topic=one.topic, subject=one.key, name=one.name) for one in subjects]
        items += [
            Suggestion(topic=Topic.REPLIES, subject=one.id, conversation_id=one.conversation_id) for one in replies
        ]
        run = SuggestionRun(agent=agent, kind="suggestions", with_scenarios=scenarios)
        run.model_names = {"judge": configured_lineup(agent.workspace_id).judge}
        run.stored = agent.store(agent.draft.content)
        runs.start(actor, run, items, cap)
    return run


@needs(Scope.READ_AGENTS, Scope.READ_CONVERSATIONS)
def estimate_suggestions(
    actor: Actor, agent_id: str, about: Sequence[str] = EVERYTHING, scenarios: bool = True, **cap: Unpack[Cap]
) -> Estimate:
    """The calls, tokens and money that suggesting would take: one call for each subject and for each reply."""
    agent = find_agent(actor, agent_id)
    (subjects, replies), content = _chosen(agent, about), agent.draft.content
    lineup = configured_lineup(agent.workspace_id)
    forecast = Forecast(content, {"judge": lineup.judge})
    writer = CaseWriter("", content, timezone.now(), existing(agent), scenarios)
    for subject in subjects:
        written = subject.most_cases * CASE_TOKENS + scenarios * subject.most_scenarios * SCENARIO_TOKENS
        forecast.add("judge", writer.propose(METER, subject), written)
    measured = sampled_replies(agent.cases.filter(pk__in=[case.id for case in replies[:REPLIES_MEASURED]]))
    for reply in measured.values():
        forecast.weight = len(replies) / len(measured)
        forecast.add("judge", writer.expect(METER, *reply), EXPECTATION_TOKENS)
    return Estimate.of(forecast, agent, lineup, "suggestions", len(subjects) + len(replies), "cases")


@needs(Scope.READ_AGENTS, Scope.READ_CONVERSATIONS)
def get_suggestions(actor: Actor, run_id: str) -> SuggestionRun:
    return found(runs.runs_of(actor, SuggestionRun), run_id)


@needs(Scope.READ_AGENTS, Scope.READ_CONVERSATIONS)
def list_suggestions(actor: Actor, run_id: str, **paging: Unpack[Paging]) -> Page[Suggestion]:
    """For each subject and each reply that is finished, the cases that came of it."""
    return paged(get_suggestions(actor, run_id).finished_results, paging, ("position",))


def unexplained_replies(agent: Agent) -> QuerySet[Case]:
    return agent.cases.filter(UNEXPLAINED).order_by("-id")[:MOST_REPLIES]


def _chosen(agent: Agent, about: Sequence[str]) -> tuple[list[CaseSubject], list[Case]]:
    require_valid_flow(agent.draft.content)
    every = subjects_of(agent.draft.content)
    if unknown := set(about) - {*EVERYTHING, *(subject.key for subject in every)}:
        raise InvalidInput.of("about", _("The draft has no %(subject)s.") % {"subject": min(unknown)})
    subjects = [subject for subject in every if subject.topic in about or subject.key in about]
    replies = list(unexplained_replies(agent)) if Topic.REPLIES in about else []
    if not (subjects or replies):
        raise InvalidInput.of("about", _("Choose at least one thing that the agent has."))
    return subjects, replies
