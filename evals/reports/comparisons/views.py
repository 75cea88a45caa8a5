from collections.abc import Mapping, Sequence

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _

from evals.cases.inputs import inputs_of
from evals.reports.comparisons.operations import (
    compare_evaluations,
    compare_replays,
    default_baseline_id,
    possible_baselines,
    repeat_evaluation,
)
from evals.reports.comparisons.scores import Pair
from evals.runs.costs.views import show_estimate
from evals.runs.engine.models import Run
from evals.runs.engine.serializers import CAP_FIELDS, cap_of
from evals.runs.evaluations.estimates import estimate_again
from evals.runs.evaluations.operations import get_evaluation
from evals.runs.evaluations.report import Report, Row
from evals.runs.evaluations.views import tab_context
from evals.runs.replays.models import Replay
from evals.runs.replays.operations import get_replay
from raiz.common.json import Json
from raiz.conversations.transcripts import transcripts
from raiz.runtime.transcript import Said
from raiz.web.forms import Form
from raiz.web.pages import PageRequest, go_to, page


@page
def show(request: PageRequest, run_id: str) -> HttpResponse:
    if run_id.startswith(Replay.prefix):
        replay = get_replay(request.actor, run_id)
        context = _choice(request, replay)
        if chosen := context["chosen"]:
            context["comparison"] = verdicts = compare_replays(request.actor, run_id, baseline_id=chosen)
            inputs = inputs_of([change.latest for change in verdicts.cases])
            context["rows"] = list(zip(verdicts.cases, inputs, strict=True))
        return render(request, "comparisons/verdicts.html", context)
    context = tab_context(request, run_id)
    context |= _choice(request, context["run"])
    if chosen := context["chosen"]:
        context["comparison"] = comparison = compare_evaluations(request.actor, run_id, baseline_id=chosen)
        pairs = comparison.changed_most
        said = transcripts(result.conversation_id for pair in pairs for result in (pair.before, pair.after))
        reports = Report(comparison.baseline), Report(comparison.run)
        context["before"], context["after"] = reports
        context["pairs"] = [(pair, _sides(pair, reports, said)) for pair in pairs]
    return render(request, "comparisons/scores.html", context)


@page
def repeat(request: PageRequest, run_id: str) -> HttpResponse:
    request.actor.require(*repeat_evaluation.scopes)
    original = get_evaluation(request.actor, run_id)
    form = Form(request, cap_of(original))
    if form.is_posted:
        with form:
            cap = {name: form.data[name] or None for name in CAP_FIELDS if name in form.data}
            started = repeat_evaluation(request.actor, original.id, {"confirmCost": True, **cap})
            said = _("The same customers are writing to the draft.")
            return go_to(request, reverse("runs:show", args=[started.id]), said)
    return render(request, "comparisons/_repeat_dialog.html", {"form": form, "run": original})


@page
def estimate_repeat(request: PageRequest, run_id: str) -> HttpResponse:
    run = get_evaluation(request.actor, run_id)
    return show_estimate(request, lambda: estimate_again(run))


def _sides(
    pair: Pair, reports: Sequence[Report], said: Mapping[str | None, list[Said]]
) -> list[tuple[Row, list[Said]]]:
    results = pair.before, pair.after
    return [(report.row(one), said[one.conversation_id]) for report, one in zip(reports, results, strict=True)]


def _choice(request: PageRequest, run: Run) -> Json:
    chosen = None if run.is_active else request.GET.get("baselineId") or default_baseline_id(run)
    baselines = [] if run.is_active else possible_baselines(run)
    return {"agent": run.agent, "run": run, "baselines": baselines, "chosen": chosen}
