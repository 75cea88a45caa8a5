"""The dialog that takes a draft through the gate, and its twin for a live agent whose model changed."""

from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST
from django_htmx.http import trigger_client_event

from evals.gate import operations
from evals.gate.publishing import refusal
from evals.gate.serializers import MissingInput
from evals.runs.costs.views import show_estimate
from evals.runs.replays.standing import Coverage, NextStep, Selection
from raiz.agents.labels import FIELDS
from raiz.agents.operations.drafts import get_draft, publish_draft, update_draft
from raiz.agents.problems import flow_problems
from raiz.agents.serializers import DraftChanges, PublishInput
from raiz.common.json import Json
from raiz.web.forms import Form
from raiz.web.pages import PageRequest, done, page, show_dialog
from raiz.web.serializers import arguments

PUBLISH, LIVE = "gate/_publish.html", "gate/_live.html"
CARRIES_FEEDBACK = Q(expectation__isnull=False) | Q(preferred_response__isnull=False)


@page
def publish(request: PageRequest, agent_id: str) -> HttpResponse:
    form = Form(request, optional=["evalRunId"])
    if not form.is_posted:
        return render(request, PUBLISH, _draft_context(request, agent_id, form))
    seen = {name: form.data[name] for name in ("expectedVersion", "expectedDraftVersion") if name in form.data}
    with form:
        if form.data.get("how") == "without_cases":
            agent = operations.publish_without_cases(request.actor, agent_id, **arguments(PublishInput, seen))
        elif form.data.get("how") == "override":
            reason = form.data.get("overrideReason", "")
            agent = publish_draft(request.actor, agent_id, **arguments(PublishInput, seen | {"overrideReason": reason}))
        else:
            agent = publish_draft(
                request.actor, agent_id, **arguments(PublishInput, seen | {"evalRunId": form.data.get("evalRunId")})
            )
        return done(_("Published as version %(number)s") % {"number": agent.live.number}, "draft-changed")
    # All of it is drawn again: the draft may no longer be the one that was shown.
    return show_dialog(request, PUBLISH, _draft_context(request, agent_id, form))


@page
@require_POST
def settle(request: PageRequest, agent_id: str, field: str) -> HttpResponse:
    draft, form = get_draft(request.actor, agent_id), Form(request)
    chosen = draft.agent.content if "live" in form.data else draft.content
    with form:
        seen = {
            "expectedVersion": form.data.get("expectedDraftVersion"),
            "expectedAgentVersion": form.data.get("expectedVersion"),
        }
        update_draft(request.actor, agent_id, **arguments(DraftChanges, {field: chosen.fields().get(field), **seen}))
    return show_dialog(request, PUBLISH, _draft_context(request, agent_id, form), "draft-changed")


@page
def live(request: PageRequest, agent_id: str) -> HttpResponse:
    return render(request, LIVE, _live_context(request, agent_id))


@page
@require_POST
def replay(request: PageRequest, agent_id: str) -> HttpResponse:
    operations.replay_missing(request.actor, **_replay_arguments(request, agent_id))
    if "isLive" in request.POST:
        response = render(request, LIVE, _live_context(request, agent_id))
    else:
        response = render(request, PUBLISH, _draft_context(request, agent_id, Form(request)))
    return trigger_client_event(response, "run-changed")


@page
def estimate(request: PageRequest, agent_id: str) -> HttpResponse:
    return show_estimate(
        request, lambda: operations.estimate_missing(request.actor, **_replay_arguments(request, agent_id))
    )


def _replay_arguments(request: PageRequest, agent_id: str) -> Json:
    candidate = {} if "isLive" in request.POST else get_draft(request.actor, agent_id).candidate
    chosen = {name: request.POST[name] for name in ("cases", "repeats") if name in request.POST}
    return arguments(MissingInput, {"agentId": agent_id, "candidate": candidate, "confirmCost": True, **chosen})


def _draft_context(request: PageRequest, agent_id: str, form: Form) -> Json:
    coverage = operations.get_draft_coverage(request.actor, agent_id)
    agent, content, run = coverage.agent, coverage.content, coverage.passing_run
    labels = {node.id: node.label for node in content.flow.nodes} if content.flow else {}
    problems = [(labels.get(problem["nodeId"]), problem["message"]) for problem in flow_problems(content)]
    conflicts = [(name, FIELDS[name]) for name in agent.draft.conflicts]
    return _standing_context(coverage, coverage.next_step) | {
        "form": form,
        "problems": problems,
        "conflicts": conflicts,
        "is_blocked": bool(problems or conflicts),
        "is_held": agent.settings["evalGate"] and refusal(coverage, run.id if run else None) is not None,
        "open_cases": agent.cases.filter(status="open").filter(CARRIES_FEEDBACK).count(),
    }


def _live_context(request: PageRequest, agent_id: str) -> Json:
    coverage = operations.get_live_coverage(request.actor, agent_id)
    step = NextStep.PUBLISH if coverage.next_step == NextStep.CONFIRM else coverage.next_step  # It cites no run.
    return _standing_context(coverage, step) | {"is_live": True}


def _standing_context(coverage: Coverage, step: NextStep) -> Json:
    return {"agent": coverage.agent, "coverage": coverage, "step": step, "offer": _offer(coverage, step)}


def _offer(coverage: Coverage, step: NextStep) -> Json | None:
    """The replay that could still change the standing. There is none for failures that one run cannot outweigh."""
    if step in (NextStep.KEEP_CASES, NextStep.WAIT, NextStep.PUBLISH):
        return None
    if coverage.untested or step == NextStep.CONFIRM:
        return {"cases": Selection.UNTESTED, "count": len(coverage.to_replay(Selection.UNTESTED))}
    if all(case.is_within_reach for case in coverage.failed):
        repeats = max(case.passes_needed for case in coverage.failed)
        return {"cases": Selection.FAILED, "count": len(coverage.failed), "repeats": repeats}
    return None
