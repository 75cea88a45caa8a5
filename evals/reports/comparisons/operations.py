from datetime import timedelta

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from evals.reports.comparisons.comparison import Compared
from evals.reports.comparisons.scores import ScoreComparison
from evals.reports.comparisons.verdicts import VerdictComparison
from evals.runs.engine.models import Run, RunStatus
from evals.runs.engine.operations import possible_baselines, require_ended
from evals.runs.evaluations.models import Evaluation
from evals.runs.evaluations.operations.results import evaluations_of, get_evaluation
from evals.runs.replays.operations import get_replay, replays_of
from raiz.common.access import Actor, Scope, needs
from raiz.common.errors import InvalidInput
from raiz.common.lookups import found


@needs(Scope.READ_AGENTS, Scope.READ_CONVERSATIONS)
def compare_evaluations(actor: Actor, evaluation_id: str, *, baseline_id: str | None = None) -> ScoreComparison:
    """Each difference from the older to the newer with its 95% interval, paired where both had the same scenarios."""
    evaluation = get_evaluation(actor, evaluation_id)
    return ScoreComparison(_other(evaluations_of(actor), evaluation, baseline_id), evaluation)


@needs(Scope.READ_AGENTS, Scope.READ_CONVERSATIONS)
def compare_replays(actor: Actor, run_id: str, *, baseline_id: str | None = None) -> VerdictComparison:
    """The cases that the newer run fixed, broke and left unchanged since the older."""
    run = get_replay(actor, run_id)
    return VerdictComparison(_other(replays_of(actor), run, baseline_id), run)


def default_baseline_id(run: Run) -> str | None:
    """What it repeats, else the best match among the runs of its kind that have results."""
    if isinstance(run, Evaluation) and run.repeat_of_id:
        return run.repeat_of_id

    def remoteness(other: Run) -> tuple[bool, bool, bool, bool, timedelta]:
        is_repeat = is_same_test = False
        if isinstance(run, Evaluation) and isinstance(other, Evaluation):
            is_repeat = other.repeat_of_id == run.id
            is_same_test = other.config.get("behavior") == run.config.get("behavior")
        is_cut_short, is_later = other.status != RunStatus.COMPLETED, other.created_at > run.created_at
        return is_cut_short, not is_repeat, not is_same_test, is_later, abs(other.created_at - run.created_at)

    alike = [other for other in possible_baselines(run) if other.kind == run.kind and other.summary["done"]]
    return min(alike, key=remoteness).id if alike else None


def _other(candidates: QuerySet[Compared], run: Compared, other_id: str | None) -> Compared:
    other_id = other_id or default_baseline_id(run)
    other = found(candidates, other_id) if other_id else None
    if other is None or other.id == run.id or other.agent_id != run.agent_id:
        raise InvalidInput.of("baselineId", _("Name another run of the same agent to compare with."))
    # Looking again and again until a difference shows would find one that isn't there.
    require_ended(run)
    require_ended(other)
    return other
