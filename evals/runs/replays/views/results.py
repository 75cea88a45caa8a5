from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from evals.cases.inputs import inputs_of
from evals.cases.models import wording
from evals.cases.operations import cases_of
from evals.cases.views.tool_results import add_for_call
from evals.runs.engine.operations import possible_baselines
from evals.runs.replays.models import VERDICTS_WORST_FIRST, ReplayResult
from evals.runs.replays.operations import apply_proposal, get_replay
from raiz.agents.operations.agents import get_agent
from raiz.common.errors import NotFound
from raiz.common.json import Json
from raiz.common.lookups import found
from raiz.web.pages import PageRequest, done, page

DRAWN_AT_ONCE = 8  # The rest are fetched as they come into view.


@page
def results(request: PageRequest, run_id: str) -> HttpResponse:
    run = get_replay(request.actor, run_id)
    progress = f"{run.status}-{run.is_waiting}-{run.summary['done']}-{bool(run.proposal)}"
    if request.htmx and request.GET.get("seen") == progress:
        return HttpResponse(status=204)
    agent = get_agent(request.actor, run.agent_id)
    draft, tested = agent.draft.content, run.stored and run.stored.sha256
    context = {
        "agent": agent,
        "run": run,
        "progress": progress,
        "rows": _rows(request, sorted(run.finished_results, key=lambda one: VERDICTS_WORST_FIRST.index(one.verdict))),
        "drawn_at_once": DRAWN_AT_ONCE,
        "can_compare": not run.is_active and bool(possible_baselines(run)),
        "is_applied": run.is_applied_to(draft),
        "is_edited": run.is_edited_in(draft),
        "is_published": run.is_applied_to(agent.content),
        "tests_draft": draft.sha256 == tested,
        "would_test_draft": run.applied_to(draft).sha256 == tested,
    }
    return render(request, "replays/results.html", context)


@page
def one_result(request: PageRequest, run_id: str, result_id: str) -> HttpResponse:
    run = get_replay(request.actor, run_id)
    (row,) = _rows(request, [found(run.finished_results, result_id)])
    return render(request, "replays/_result_body.html", {"agent": run.agent, "run": run, "row": row, **row})


@page
@require_POST
def apply(request: PageRequest, run_id: str) -> HttpResponse:
    apply_proposal(request.actor, run_id)
    return done(_("Added to the draft’s instructions"), "draft-changed")


@page
def answer_call(request: PageRequest, run_id: str, result_id: str, position: int) -> HttpResponse:
    result = found(get_replay(request.actor, run_id).results.all(), result_id)
    if position not in result.unanswered_calls:
        raise NotFound(_("That call does not lack a result."))
    return add_for_call(request, result.case_id, result.tool_calls[position])


def _rows(request: PageRequest, finished: list[ReplayResult]) -> list[Json]:
    cases = cases_of(request.actor).in_bulk([result.case_id for result in finished])
    return [
        {
            "result": result,
            "given": given,
            "case": (case := cases.get(result.case_id)),
            "is_outdated": case and wording(case) != wording(result),
        }
        for result, given in zip(finished, inputs_of(finished), strict=True)
    ]
