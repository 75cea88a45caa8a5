from itertools import groupby

from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from evals.cases.inputs import inputs_of
from evals.runs.model_comparisons.api import ChosenModelInput
from evals.runs.model_comparisons.choice import MARGIN, Rank, cases_needed
from evals.runs.model_comparisons.models import Contender, ModelComparison
from evals.runs.model_comparisons.operations import apply_model, get_model_comparison
from evals.runs.model_comparisons.summary import ASSUMED_REPLIES
from evals.runs.replays.models import Verdict
from raiz.agents.operations.agents import get_agent
from raiz.common.errors import NotFound
from raiz.common.json import Json
from raiz.web.forms import Form
from raiz.web.pages import PageRequest, done, page
from raiz.workspaces.providers import lineup_of

LEVELS = (0, 25, 50, 75, 100)
ROW_HEIGHT = 48  # Of the chart, in pixels.


@page
def results(request: PageRequest, run_id: str) -> HttpResponse:
    run = get_model_comparison(request.actor, run_id)
    agent = get_agent(request.actor, run.agent_id)
    draft, best = agent.draft.content, run.recommended
    in_draft = (lineup_of(agent.workspace_id).resolve(draft.model), draft.reasoning_effort)
    rows = sorted(run.rows, key=lambda one: (one.figures["cost_usd"] is None, one.figures["cost_usd"]))
    context = {
        "agent": agent,
        "run": run,
        "rows": rows,
        "best": best,
        "in_draft": next((one for one in rows if (one.resolved, one.reasoning_effort) == in_draft), None),
        "unproved": [one for one in rows[: rows.index(best)] if one.figures["rank"] == Rank.UNDECIDED] if best else [],
        "margin": round(100 * MARGIN),
        "cases_needed": cases_needed(len(rows)),
        "assumed_replies": ASSUMED_REPLIES,
        "levels": LEVELS,
        "bars": [_bar(one, place) for place, one in enumerate(rows)] if run.summary["cases"] else [],
        "height": ROW_HEIGHT * len(rows),
        "cases": [] if run.is_active else _unpassed_cases(run),
    }
    return render(request, "model_comparisons/results.html", context)


@page
def case(request: PageRequest, run_id: str, case_id: str) -> HttpResponse:
    run = get_model_comparison(request.actor, run_id)
    attempts = [(run.rows[one.contender], one) for one in run.finished_results.filter(case_id=case_id)]
    if not attempts:
        raise NotFound(_("This comparison has no result for that case."))
    return render(request, "model_comparisons/_case.html", {"attempts": attempts})


@page
@require_POST
def apply(request: PageRequest, run_id: str) -> HttpResponse:
    apply_model(request.actor, run_id, **Form(request).arguments(ChosenModelInput))
    return done(_("The draft now uses this model"), "draft-changed")


def _bar(contender: Contender, place: int) -> Json:
    """Across, it is in percentages, so that the chart fills any width and its text keeps its size."""
    rate, (low, high) = contender.figures["pass_rate"], contender.figures["interval"]
    across = {"x": round(100 * rate, 2), "low": round(100 * low, 2), "high": round(100 * high, 2)}
    return {"contender": contender, "y": ROW_HEIGHT * place + 2 * ROW_HEIGHT // 3, **across}


def _unpassed_cases(run: ModelComparison) -> list[Json]:
    """Those that some model did not pass, incidents first."""
    finished = run.finished_results.defer("reply", "tool_calls", "check_results", "reasons")
    cases = [list(attempts) for _case_id, attempts in groupby(finished, lambda one: one.case_id)]
    cases = [attempts for attempts in cases if any(one.verdict != Verdict.PASSED for one in attempts)]
    cases.sort(key=lambda attempts: not any(one.is_incident for one in attempts))
    return [
        {
            "first": attempts[0],
            "attempts": attempts,
            "given": given,
            "passed": sum(one.verdict == Verdict.PASSED for one in attempts),
            "has_incident": any(one.is_incident for one in attempts),
        }
        for attempts, given in zip(cases, inputs_of([attempts[0] for attempts in cases]), strict=True)
    ]
