"""The operations on themes."""

from dataclasses import dataclass
from typing import Unpack

from django.db import transaction
from django.utils.translation import gettext as _

from evals.cases.models import Case, FeedbackKind
from evals.cases.operations import record_feedback
from evals.cases.serializers import FeedbackInput
from evals.runs.costs.estimate import Estimate
from evals.runs.costs.forecast import Forecast
from evals.runs.costs.sizes import METER
from evals.runs.engine import operations as runs
from evals.runs.engine.cap import Cap
from evals.runs.engine.models import RunStatus
from evals.runs.evaluations.faults import Example, examples_of
from evals.runs.evaluations.models import Evaluation
from evals.runs.evaluations.operations.results import WORST_FIRST, get_evaluation
from evals.runs.themes.job import Reasons, weak_reasons
from evals.runs.themes.models import Theme, ThemeBatch, ThemeRun
from evals.runs.themes.naming import MAX_THEMES, READ_AT_ONCE, Idea, name_themes, sort_into
from raiz.agents.operations.agents import lock_agent
from raiz.common.access import Actor, Scope, needs
from raiz.common.errors import InvalidState, NotFound
from raiz.common.lookups import found
from raiz.web.paging import Page, Paging, paged
from raiz.web.serializers import validated
from raiz.workspaces.providers import configured_lineup

CASES_AT_ONCE = 10
AN_IDEA = Idea(name="x" * 40, expectation="x" * 200)
IDEA_TOKENS, CHOICE_TOKENS = 70, 6


@dataclass(frozen=True)
class ThemeCases:
    created: int
    cases: list[Case]


@needs(Scope.WRITE_AGENTS, Scope.READ_CONVERSATIONS)
def request_themes(actor: Actor, evaluation_id: str, **cap: Unpack[Cap]) -> ThemeRun:
    """Have the judge's model group the weak conversations. Earlier themes stay until the new ones are ready."""
    with transaction.atomic():
        agent = lock_agent(actor, get_evaluation(actor, evaluation_id).agent_id)
        evaluation = get_evaluation(actor, evaluation_id)
        if (latest := latest_run(evaluation)) and latest.is_active:
            return latest
        weak, models = _to_group(evaluation), {"judge": configured_lineup(agent.workspace_id).judge}
        evaluation.theme_runs.exclude(status=RunStatus.COMPLETED).delete()
        run = ThemeRun(agent=agent, kind="themes", source=evaluation, weak=len(weak))
        run.stored, run.model_names = evaluation.stored, models
        runs.start(actor, run, [ThemeBatch(result_ids=ids) for ids in _batches(weak)], cap)
    return run


@needs(Scope.READ_AGENTS, Scope.READ_CONVERSATIONS)
def estimate_themes(actor: Actor, evaluation_id: str, **cap: Unpack[Cap]) -> Estimate:
    """The calls, tokens and money that finding this evaluation's themes would take."""
    evaluation = get_evaluation(actor, evaluation_id)
    agent, weak, lineup = evaluation.agent, _to_group(evaluation), configured_lineup(evaluation.workspace_id)
    forecast = Forecast(agent.content, {"judge": lineup.judge})
    forecast.add("judge", name_themes(METER, "", agent.content.language, list(weak.values())), MAX_THEMES * IDEA_TOKENS)
    for ids in _batches(weak):
        sorting = sort_into(METER, "", [AN_IDEA] * MAX_THEMES, [weak[one] for one in ids])
        forecast.add("judge", sorting, len(ids) * CHOICE_TOKENS)
    return Estimate.of(forecast, agent, lineup, "themes", len(weak), "conversations")


@needs(Scope.READ_AGENTS, Scope.READ_CONVERSATIONS)
def get_themes(actor: Actor, evaluation_id: str) -> ThemeRun:
    """How the latest request went, and the themes, largest first."""
    if run := latest_run(get_evaluation(actor, evaluation_id)):
        return run
    raise NotFound(_("This evaluation has no themes yet. Ask for them first."))


@needs(Scope.READ_AGENTS, Scope.READ_CONVERSATIONS)
def get_theme(actor: Actor, evaluation_id: str, theme_id: str) -> Theme:
    return found(Theme.objects.filter(run__source=get_evaluation(actor, evaluation_id)), theme_id)


@needs(Scope.READ_AGENTS, Scope.READ_CONVERSATIONS)
def list_theme_conversations(
    actor: Actor, evaluation_id: str, theme_id: str, **paging: Unpack[Paging]
) -> Page[Example]:
    """Worst first."""
    theme = get_theme(actor, evaluation_id, theme_id)
    page = paged(theme.results.select_related("conversation"), paging, WORST_FIRST)
    return Page(examples_of(theme.run.source, page.rows), page.next_cursor)


@needs(Scope.WRITE_CONVERSATIONS, Scope.READ_AGENTS)
def make_theme_cases(
    actor: Actor, evaluation_id: str, theme_id: str, expectation: str = "", count: int = CASES_AT_ONCE
) -> ThemeCases:
    """Record the theme's expectation as feedback on the faulty reply of each of its worst conversations."""
    theme = get_theme(actor, evaluation_id, theme_id)
    feedback = {"feedbackKind": FeedbackKind.INCORRECT, "expectation": expectation or theme.expectation}
    if not (replies := faulty_replies(theme)[:count]):
        raise InvalidState(_("The judge pointed to no reply here. Open a conversation, and choose the reply there."))
    with transaction.atomic():
        stored = [record_feedback(actor, **validated(FeedbackInput, feedback | reply)) for reply in replies]
    return ThemeCases(sum(one.is_new for one in stored), [one.row for one in stored])


def faulty_replies(theme: Theme) -> list[dict[str, str | None]]:
    """In each conversation, the first reply that its lowest score cites."""
    return [
        {"conversationId": example.result.conversation_id, "replyMessageId": example.reply_message_id}
        for example in examples_of(theme.run.source, list(theme.results.order_by(*WORST_FIRST)))
        if example.reply_message_id
    ]


def latest_run(evaluation: Evaluation) -> ThemeRun | None:
    return evaluation.theme_runs.order_by("created_at").last()


def why_nothing_to_group(evaluation: Evaluation) -> str:
    if evaluation.summary["metrics"]["scored"]:
        return _("No conversation has a low score, so there is nothing to group.")
    return _("No conversation was scored, so there is nothing to group.")


def _to_group(evaluation: Evaluation) -> Reasons:
    if evaluation.is_active:
        raise InvalidState(_("This is still running. Cancel it, or wait for it to end."))
    if not (weak := weak_reasons(evaluation)):
        raise InvalidState(why_nothing_to_group(evaluation))
    return weak


def _batches(weak: Reasons) -> list[list[str]]:
    ids = list(weak)
    return [ids[start : start + READ_AT_ONCE] for start in range(0, len(ids), READ_AT_ONCE)]
