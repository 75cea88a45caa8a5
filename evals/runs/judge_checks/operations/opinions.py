"""What the team thinks of the judge's verdicts and scores."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Max, Q, QuerySet
from django.utils.translation import gettext as _

from evals.checks.statistics import Interval, rate_interval
from evals.runs.evaluations.catalog import CRITERIA, name_of
from evals.runs.evaluations.checks import is_check
from evals.runs.evaluations.models import EvaluationResult
from evals.runs.judge_checks.models import Opinion
from evals.runs.replays.models import ReplayResult, Verdict
from raiz.agents.operations.agents import find_agent
from raiz.common.access import Actor, Scope, Stored, needs
from raiz.common.errors import InvalidInput, InvalidState, NotFound
from raiz.common.lookups import found
from raiz.web.paging import Page, filters, paged

Result = ReplayResult | EvaluationResult


@dataclass(frozen=True)
class Agreement:
    """Counts verdicts, not opinions: two people who read one verdict are not two trials of the judge."""

    judge: str
    criterion: str | None
    name: str
    reviewed: int
    agreed: int  # Those that nobody disputes.

    @property
    def rate(self) -> float:
        return self.agreed / self.reviewed

    @property
    def rate_interval(self) -> Interval | None:
        return rate_interval(self.agreed, self.reviewed)


def opinions_of(actor: Actor) -> QuerySet[Opinion]:
    return Opinion.objects.filter(run__workspace=actor.workspace)


def author_of(actor: Actor) -> str:
    return str(actor.user.pk) if actor.user else f"key:{actor.name}"


def was_judged(result: Result, criterion: str) -> bool:
    """Whether there is anything of the judge's to agree with."""
    if result.erased or result.finished_at is None:
        return False
    if isinstance(result, ReplayResult):
        was_judged = result.needs_judge and all(one["passed"] for one in result.check_results)
        return was_judged and result.verdict != Verdict.ERROR and bool(result.reply)
    judged = (finding["key"] for finding in result.findings if finding["status"] != "error")
    return criterion in judged and not is_check(criterion)


def find_result(actor: Actor, result_id: str) -> Result:
    with suppress(NotFound):
        return found(ReplayResult.objects.filter(run__workspace=actor.workspace), result_id)
    return found(EvaluationResult.objects.filter(run__workspace=actor.workspace), result_id)


@needs(Scope.WRITE_AGENTS, Scope.READ_CONVERSATIONS)
def give_opinion(actor: Actor, result_id: str, *, agrees: bool, criterion: str | None = None) -> Stored[Opinion]:
    """Agree or disagree with a verdict or a score, in place of your earlier opinion. It changes no run and no gate."""
    result, criterion = find_result(actor, result_id), criterion or ""
    custom_name = _custom_name(result, criterion)
    if not was_judged(result, criterion):
        raise InvalidState(_("The judge did not rule on this, or its conversation was deleted."))
    about = {"run_id": result.run_id, "judge": result.run.model_names["judge"], "criterion_name": custom_name}
    return Stored(
        *Opinion.objects.update_or_create(
            result_id=result.id,
            criterion=criterion,
            author=author_of(actor),
            defaults=about | {"agrees": agrees, "author_name": actor.name},
        )
    )


@needs(Scope.WRITE_AGENTS, Scope.READ_CONVERSATIONS)
def withdraw_opinion(actor: Actor, opinion_id: str) -> None:
    """Only your own."""
    found(opinions_of(actor).filter(author=author_of(actor)), opinion_id).delete()


@needs(Scope.READ_AGENTS, Scope.READ_CONVERSATIONS)
def list_opinions(actor: Actor, /, **query: Any) -> Page[Opinion]:
    return paged(opinions_of(actor).filter(**filters(query)), query)


@needs(Scope.READ_AGENTS, Scope.READ_CONVERSATIONS)
def get_agreement(actor: Actor, agent_id: str) -> Page[Agreement]:
    """For each judge and criterion, how many verdicts were reviewed and how many of those nobody disputes."""
    groups = (
        Opinion.objects.filter(run__agent=find_agent(actor, agent_id))
        .values_list("judge", "criterion")
        .annotate(
            name=Max("criterion_name"),
            reviewed=Count("result_id", distinct=True),
            disputed=Count("result_id", distinct=True, filter=Q(agrees=False)),
        )
        .order_by("judge", "criterion")
    )
    return Page(
        [
            Agreement(judge, key or None, subject_name(key, name), reviewed, reviewed - disputed)
            for judge, key, name, reviewed, disputed in groups
        ]
    )


def subject_name(criterion: str, custom_name: str) -> str:
    return name_of({"key": criterion, "name": custom_name}, CRITERIA) if criterion else _("Verdicts on cases")


def _custom_name(result: Result, criterion: str) -> str:
    """Raises InvalidInput unless the result has that criterion."""
    if isinstance(result, ReplayResult):
        if criterion:
            raise InvalidInput.of("criterion", _("A replay has one verdict, and no criteria. Leave it out."))
        return ""
    names: dict[str, str] = {chosen["key"]: chosen.get("name", "") for chosen in result.run.config["criteria"]}
    if criterion not in names:
        raise InvalidInput.of(
            "criterion", _("Give one of this evaluation's criteria: %(keys)s.") % {"keys": ", ".join(names)}
        )
    return names[criterion]
