"""The dialog that takes a draft through the gate."""

from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST
from django_htmx.http import trigger_client_event

from evals.runs.replays.gate import refusal
from evals.runs.replays.publishing import get_draft_coverage, replay_missing
from raiz.agents.drafts import get_draft, publish_draft, update_draft
from raiz.agents.labels import FIELDS
from raiz.agents.problems import flow_problems
from raiz.common.json import Json
from raiz.web.forms import Form
from raiz.web.pages import PageRequest, done, page, show_dialog

TEMPLATE = "publishing/_dialog.html"


@page
def dialog(request: PageRequest, agent_id: str) -> HttpResponse:
    form = Form(request, optional=["evalRunId"])
    if not form.is_posted:
        return render(request, TEMPLATE, _context(request, agent_id, form))
    with form:
        number = publish_draft(request.actor, agent_id, form.data).live.number
        return done(_("Published as version %(number)s") % {"number": number}, "draft-changed")
    # All of it is drawn again: the draft may no longer be the one that was shown.
    return show_dialog(request, TEMPLATE, _context(request, agent_id, form))


@page
@require_POST
def run_missing(request: PageRequest, agent_id: str) -> HttpResponse:
    candidate = get_draft(request.actor, agent_id).candidate
    body = {"agentId": agent_id, "candidate": candidate, "repeats": request.POST.get("repeats", 1)}
    replay_missing(request.actor, body | {"confirmCost": True})
    return trigger_client_event(render(request, TEMPLATE, _context(request, agent_id, Form(request))), "run-changed")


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
        update_draft(request.actor, agent_id, {field: chosen.fields().get(field), **seen})
    return show_dialog(request, TEMPLATE, _context(request, agent_id, form), "draft-changed")


def _context(request: PageRequest, agent_id: str, form: Form) -> Json:
    coverage = get_draft_coverage(request.actor, agent_id)
    agent, content, run = coverage.agent, coverage.content, coverage.passing_run
    labels = {node.id: node.label for node in content.flow.nodes} if content.flow else {}
    problems = [(labels.get(problem["nodeId"]), problem["message"]) for problem in flow_problems(content)]
    conflicts = [(name, FIELDS[name]) for name in agent.draft.conflicts]
    is_held = agent.settings["evalGate"] and refusal(agent, content, run.id if run else None) is not None
    return {
        "agent": agent,
        "form": form,
        "coverage": coverage,
        "problems": problems,
        "conflicts": conflicts,
        "is_held": is_held,
        "is_blocked": bool(is_held or problems or conflicts),
    }
