from django import template
from django.db.models import prefetch_related_objects

from evals.runs.engine.models import Run
from evals.runs.judge_checks.operations.opinions import Result, author_of, was_judged
from raiz.common.access import Actor
from raiz.common.json import Json

register = template.Library()


@register.inclusion_tag("judge_checks/_opinion.html")
def opinion(actor: Actor, run: Run, result: Result, criterion: str = "") -> Json:
    """The buttons that agree or disagree with one verdict or score, and what others have said of it."""
    prefetch_related_objects([run], "opinions")  # Once for the whole page.
    given = {one.author: one for one in run.opinions.all() if (one.result_id, one.criterion) == (result.id, criterion)}
    return {
        "actor": actor,
        "agent_id": run.agent_id,
        "result": result,
        "criterion": criterion,
        "was_judged": was_judged(result, criterion),
        "own": given.pop(author_of(actor), None) if actor.can_edit else None,
        "others": given.values(),
    }
