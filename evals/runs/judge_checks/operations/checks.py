"""Operations on checks of the judge."""

from typing import Unpack

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from evals.cases.inputs import inputs_of
from evals.cases.models import Case, CaseStatus
from evals.runs.costs.estimate import Estimate
from evals.runs.costs.forecast import Forecast
from evals.runs.engine import operations as runs
from evals.runs.engine.cap import Cap
from evals.runs.judge_checks.models import JudgeCheck, JudgeCheckResult
from evals.runs.judge_checks.questions import questions
from evals.runs.judge_checks.serializers import MAX_CASES
from evals.runs.replays.operations import CasesUnavailable
from raiz.agents.operations.agents import find_agent, lock_agent
from raiz.common.access import Actor, Scope, needs
from raiz.common.lookups import found
from raiz.workspaces.providers import configured_lineup

MEASURED_CASES = 50


@needs(Scope.WRITE_AGENTS, Scope.READ_CONVERSATIONS)
def start_judge_check(actor: Actor, agent_id: str, case_ids: list[str] | None = None, **cap: Unpack[Cap]) -> JudgeCheck:
    """Ask the judge about each kept case's original reply and preferred response, whose verdicts are known."""
    with transaction.atomic():
        agent = lock_agent(actor, agent_id)
        # Locking the cases keeps their conversations from being erased while their text is copied.
        cases = cases_to_check(agent.cases.select_for_update(no_key=True), case_ids)
        judge = configured_lineup(agent.workspace_id).judge
        check = JudgeCheck(agent=agent, kind="judge_check", stored=agent.live.stored, model_names={"judge": judge})
        runs.start(actor, check, [JudgeCheckResult.of(case) for case in cases], cap)
    return check


@needs(Scope.READ_AGENTS, Scope.READ_CONVERSATIONS)
def get_judge_check(actor: Actor, check_id: str) -> JudgeCheck:
    """With its finished cases, those to review first."""
    return found(runs.runs_of(actor, JudgeCheck), check_id)


@needs(Scope.READ_AGENTS, Scope.READ_CONVERSATIONS)
def estimate_judge_check(
    actor: Actor, agent_id: str, case_ids: list[str] | None = None, **cap: Unpack[Cap]
) -> Estimate:
    """The calls, tokens and money that this check of the judge would take."""
    agent = find_agent(actor, agent_id)
    cases, lineup = cases_to_check(agent.cases.all(), case_ids), configured_lineup(agent.workspace_id)
    forecast, measured = Forecast(agent.content, {"judge": lineup.judge}), cases[:MEASURED_CASES]
    forecast.weight = len(cases) / len(measured)
    for case, given in zip(measured, inputs_of(measured), strict=True):
        if given and given.original:
            for question in questions(case, given.original, agent.content).values():
                forecast.ruling(question.standard, question.conduct)
    return Estimate.of(forecast, agent, lineup, "judge_check", len(cases), "cases")


def cases_to_check(cases: QuerySet[Case], named: list[str] | None) -> list[Case]:
    """Only a case from a reply has a reply whose right verdict is known."""
    kept = cases.filter(status=CaseStatus.KEPT).exclude(reply_message_id=None).order_by("-id")
    chosen = list((kept.filter(pk__in=named) if named else kept)[:MAX_CASES])
    if missing := sorted(set(named or ()) - {case.id for case in chosen}):
        raise CasesUnavailable(_("Name only kept cases of this agent that were made from a reply."), caseIds=missing)
    if not chosen:
        raise CasesUnavailable(_("The judge is checked on kept cases made from a reply. Keep some first."))
    return chosen
