"""The operations on themes."""

from dataclasses import asdict, dataclass

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from django_q.tasks import async_task

from evals.cases.models import Case, FeedbackKind
from evals.cases.operations import record_feedback
from evals.cases.serializers import FeedbackInput
from evals.insights.faults import Example, examples_of
from evals.insights.grouping import TIME_TO_START, find_themes, weak_reasons
from evals.insights.models import Grouping, Theme
from evals.insights.serializers import ThemeCasesInput, ThemesInput
from evals.runs.evaluations.operations import WORST_FIRST, get_evaluation
from raiz.agents.operations import lock_agent
from raiz.common.access import Actor, Scope, needs
from raiz.common.errors import InvalidState, NotFound
from raiz.common.lookups import found
from raiz.llm.calls import Usage
from raiz.web.paging import Page, PageQuery, paged
from raiz.web.serializers import validated
from raiz.workspaces.providers import configured_provider


@dataclass(frozen=True)
class ThemeCases:
    created: int
    cases: list[Case]


@needs(Scope.WRITE_AGENTS, Scope.READ_CONVERSATIONS)
def request_themes(actor: Actor, evaluation_id: str, data: object) -> Grouping:
    """Have the judge's model group the weak conversations, in the background. New themes replace earlier ones."""
    validated(ThemesInput, data)
    with transaction.atomic():
        lock_agent(actor, get_evaluation(actor, evaluation_id).agent_id)
        evaluation = get_evaluation(actor, evaluation_id)
        if evaluation.is_active:
            raise InvalidState(_("This is still running. Cancel it, or wait for it to end."))
        earlier = Grouping.objects.filter(evaluation=evaluation)
        if (under_way := earlier.first()) and under_way.is_active:
            return under_way
        if not (weak := weak_reasons(evaluation)):
            raise InvalidState(_("No conversation has a low score, so there is nothing to group."))
        judge = configured_provider(evaluation.workspace_id).judge
        earlier.delete()
        grouping = Grouping.objects.create(
            evaluation=evaluation,
            model=judge,
            weak=len(weak),
            deadline=timezone.now() + TIME_TO_START,
            usage=asdict(Usage()),
        )
        async_task(f"{find_themes.__module__}.{find_themes.__name__}", grouping.id)
    return grouping


@needs(Scope.READ_AGENTS, Scope.READ_CONVERSATIONS)
def get_themes(actor: Actor, evaluation_id: str) -> Grouping:
    """The themes, largest first, once `status` is `completed`."""
    if grouping := Grouping.objects.filter(evaluation=get_evaluation(actor, evaluation_id)).first():
        return grouping
    raise NotFound(_("This evaluation has no themes yet. Ask for them first."))


@needs(Scope.READ_AGENTS, Scope.READ_CONVERSATIONS)
def get_theme(actor: Actor, evaluation_id: str, theme_id: str) -> Theme:
    return found(Theme.objects.filter(grouping__evaluation=get_evaluation(actor, evaluation_id)), theme_id)


@needs(Scope.READ_AGENTS, Scope.READ_CONVERSATIONS)
def list_theme_conversations(actor: Actor, evaluation_id: str, theme_id: str, query: object) -> Page[Example]:
    """Worst first."""
    theme = get_theme(actor, evaluation_id, theme_id)
    page = paged(theme.results.select_related("conversation"), validated(PageQuery, query), WORST_FIRST)
    return Page(examples_of(theme.grouping.evaluation, page.rows), page.next_cursor)


@needs(Scope.WRITE_CONVERSATIONS, Scope.READ_AGENTS)
def make_theme_cases(actor: Actor, evaluation_id: str, theme_id: str, data: object) -> ThemeCases:
    """Record the theme's expectation as feedback on the faulty reply of each of its worst conversations."""
    fields, theme = validated(ThemeCasesInput, data), get_theme(actor, evaluation_id, theme_id)
    feedback = {"feedbackKind": FeedbackKind.INCORRECT, "expectation": fields.get("expectation", theme.expectation)}
    if not (replies := faulty_replies(theme)[: fields["count"]]):
        raise InvalidState(_("The judge pointed to no reply here. Open a conversation, and choose the reply there."))
    with transaction.atomic():
        stored = [record_feedback(actor, **validated(FeedbackInput, feedback | reply)) for reply in replies]
    return ThemeCases(sum(one.is_new for one in stored), [one.row for one in stored])


def faulty_replies(theme: Theme) -> list[dict[str, str | None]]:
    """In each conversation, the first reply that its lowest score cites."""
    return [
        {"conversationId": example.result.conversation_id, "replyMessageId": example.reply_message_id}
        for example in examples_of(theme.grouping.evaluation, list(theme.results.order_by(*WORST_FIRST)))
        if example.reply_message_id
    ]
