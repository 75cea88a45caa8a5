from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from evals.cases.inputs import inputs_of
from evals.cases.models import CaseStatus
from evals.runs.costs.estimate import Estimate
from evals.runs.costs.views import show_estimate
from evals.runs.engine.serializers import CAP_FIELDS
from evals.runs.improvements import operations
from evals.runs.improvements.edits import Edit, Fit, edited, texts_of
from evals.runs.improvements.evidence import CaseOutcome
from evals.runs.improvements.models import DRAFT, MOST_ROUNDS, Improvement, ImprovementCase
from evals.runs.improvements.serializers import ChosenEditsInput, ImprovementEstimateInput, ImprovementInput
from evals.runs.panel.form import Section
from evals.runs.replays.models import ReplayResult
from evals.runs.replays.serializers import MAX_CASES
from raiz.agents.models import Agent
from raiz.agents.operations.agents import get_agent
from raiz.common.access import Actor, Scope
from raiz.common.errors import InvalidInput
from raiz.common.json import Json
from raiz.runtime.content import Content
from raiz.web.forms import Form
from raiz.web.pages import PageRequest, done, go_to, page
from raiz.web.serializers import arguments


class ImprovementSection(Section):
    """The origin "Improve the agent" of the form "New evaluation"."""

    folder, position = "improvements", 4

    @property
    def offer(self) -> Json:
        return _offer(self.agent)

    def initial(self, original: Improvement | None) -> Json:
        return {}

    def body(self) -> Json:
        return {}

    def start(self, actor: Actor, body: Json) -> None:
        operations.start_improvement(actor, **arguments(ImprovementInput, body))

    def estimate(self, actor: Actor, body: Json) -> Estimate:
        return operations.estimate_improvement(actor, **arguments(ImprovementEstimateInput, body))


@page
def new(request: PageRequest, agent_id: str) -> HttpResponse:
    request.actor.require(Scope.WRITE_AGENTS)
    agent, form = get_agent(request.actor, agent_id), Form(request, optional=CAP_FIELDS)
    if form.is_posted:
        with form:
            asked = form.arguments(ImprovementInput, agentId=agent.id, confirmCost=True)
            run = operations.start_improvement(request.actor, **asked)
            return go_to(request, reverse("improvements:results", args=[run.id]))
    return render(request, "improvements/_new.html", {"agent": agent, "form": form, "offer": _offer(agent)})


@page
@require_POST
def estimate(request: PageRequest, agent_id: str) -> HttpResponse:
    return show_estimate(request, lambda: operations.estimate_improvement(request.actor, agent_id=agent_id))


@page
def results(request: PageRequest, improvement_id: str) -> HttpResponse:
    run, form = operations.get_improvement(request.actor, improvement_id), Form(request, lists=["edits"])
    if form.is_posted:
        request.actor.require(Scope.WRITE_AGENTS)
        with form:
            if not form.data["edits"]:
                raise InvalidInput.of("edits", _("Choose at least one."))
            operations.apply_improvement(request.actor, run.id, **form.arguments(ChosenEditsInput))
            return done(_("Applied to the draft"), "draft-changed")
    rounds, stage = list(run.rounds.all()), _stage(run)
    progress = f"{run.status}-{run.is_waiting}-{run.is_split}-{len(rounds)}-{stage['step']}-{stage['done']}"
    if request.htmx and request.GET.get("seen") == progress:
        return HttpResponse(status=204)
    agent = get_agent(request.actor, run.agent_id)
    draft, rows = agent.draft.content, _rows(run)
    edits = _described(run.edits, run.draft, draft)
    best = edited(run.draft, run.best.edits) if run.best and not run.erased else None
    context = {
        "agent": agent,
        "run": run,
        "form": form,
        "progress": progress,
        "stage": stage,
        "best": best,
        "edits": edits,
        "untried": agent.cases.filter(status=CaseStatus.KEPT).exclude(pk__in=run.cases.values("case_id")).count(),
        "can_apply": any(edit["fit"] == Fit.READY for edit in edits),
        "is_applied": draft.sha256 != run.draft.sha256 and any(edit["fit"] == Fit.APPLIED for edit in edits),
        "has_moved": best is not None and draft.sha256 not in (run.draft.sha256, best.sha256),
        "rounds": [(one, _described(one.edits, run.draft, draft)) for one in rounds],
        "note": next((one.note for one in reversed(rounds) if one.note), ""),
        "searched": [row for row in rows if not row["case"].held_back],
        "held_back": [row for row in rows if row["case"].held_back],
    }
    return render(request, "improvements/results.html", context)


def _offer(agent: Agent) -> Json:
    kept = agent.cases.filter(status=CaseStatus.KEPT).count()
    return {"count": min(kept, MAX_CASES), "left_out": max(0, kept - MAX_CASES), "rounds": MOST_ROUNDS}


def _stage(run: Improvement) -> Json:
    """What an active run is doing, and how many of that step's cases it has tried."""
    if not run.is_active:
        return {"step": "", "done": 0}
    last, cases = run.rounds.last(), list(run.cases.all())
    if not run.is_split:
        step, number = "draft", DRAFT
    elif last and last.result is None:
        step, number, cases = "trying", last.number, [case for case in cases if not case.held_back]
    elif done := sum(case.finished_at is not None for case in cases):
        return {"step": "held_back", "done": done, "total": len(cases)}
    else:
        return {"step": "writing", "done": 0, "total": len(cases)}
    tried = sum(bool(case.attempts_in(number)) for case in cases)
    return {"step": step, "round": number, "done": tried, "total": len(cases)}


def _described(edits: list[Edit], tried_on: Content, draft: Content) -> list[Json]:
    texts = texts_of(draft)
    return [
        {"number": number, "edit": edit, "fit": edit.fit(texts), "title": _title(edit, tried_on)}
        for number, edit in enumerate(edits, 1)
    ]


def _title(edit: Edit, content: Content) -> str:
    kind, _colon, name = edit.place.partition(":")
    if kind == "step" and content.flow and (step := content.flow.step(name)):
        return _("Step “%(name)s”") % {"name": step.label or step.id}
    return _("Skill “%(name)s”") % {"name": name} if kind == "skill" else _("Instructions")


def _rows(run: Improvement) -> list[Json]:
    cases = sorted(run.finished_cases, key=lambda case: list(CaseOutcome).index(case.outcome))
    numbers = [DRAFT, run.best.number] if run.best else [DRAFT]
    return [
        {"case": case, "given": given, "sides": [_side(case, number) for number in numbers]}
        for case, given in zip(cases, inputs_of(cases), strict=True)
    ]


def _side(case: ImprovementCase, number: int) -> Json:
    """An attempt has the fields of a replay's result, and is drawn as one."""
    fields = {name: value for name, value in (case.telling_attempt(number) or {}).items() if name != "round"}
    counts = {"passes": case.verdicts(number).passes, "times": len(case.attempts_in(number))}
    return {"is_draft": number == DRAFT, "result": ReplayResult(**fields), **counts}
