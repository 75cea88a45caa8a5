from collections.abc import Callable, Mapping, Sequence

from django.http import HttpResponse
from django.shortcuts import render

from evals.cases.inputs import inputs_of
from evals.reports.comparisons.operations import compare_evaluations, compare_replays, default_baseline_id
from evals.reports.comparisons.scores import Pair
from evals.runs.engine.kinds import kinds
from evals.runs.engine.models import Run
from evals.runs.engine.operations import get_run, possible_baselines, runs_of
from evals.runs.evaluations.models import Evaluation
from evals.runs.evaluations.report import Report, Row
from evals.runs.evaluations.views import tab_context
from evals.runs.replays.models import Replay
from raiz.common.json import Json
from raiz.common.lookups import found
from raiz.conversations.transcripts import transcripts
from raiz.runtime.transcript import Said
from raiz.web.pages import PageRequest, page


@page
def show(request: PageRequest, run_id: str) -> HttpResponse:
    comparable = [name for name, kind in kinds().items() if kind.model in PAGES]
    run = get_run(request.actor, found(runs_of(request.actor, Run).filter(kind__in=comparable), run_id).id)
    return PAGES[type(run)](request, run)


def _verdicts(request: PageRequest, run: Run) -> HttpResponse:
    context = _choice(request, run)
    if chosen := context["chosen"]:
        context["comparison"] = verdicts = compare_replays(request.actor, run.id, baseline_id=chosen)
        inputs = inputs_of([change.latest for change in verdicts.cases])
        context["rows"] = list(zip(verdicts.cases, inputs, strict=True))
    return render(request, "comparisons/verdicts.html", context)


def _scores(request: PageRequest, run: Run) -> HttpResponse:
    context = tab_context(request, run.id)
    context |= _choice(request, context["run"])
    if chosen := context["chosen"]:
        context["comparison"] = comparison = compare_evaluations(request.actor, run.id, baseline_id=chosen)
        pairs = comparison.changed_most
        said = transcripts(result.conversation_id for pair in pairs for result in (pair.before, pair.after))
        reports = Report(comparison.baseline), Report(comparison.run)
        context["before"], context["after"] = reports
        context["pairs"] = [(pair, _sides(pair, reports, said)) for pair in pairs]
    return render(request, "comparisons/scores.html", context)


PAGES: dict[type[Run], Callable[[PageRequest, Run], HttpResponse]] = {Replay: _verdicts, Evaluation: _scores}


def _sides(
    pair: Pair, reports: Sequence[Report], said: Mapping[str | None, list[Said]]
) -> list[tuple[Row, list[Said]]]:
    results = pair.before, pair.after
    return [(report.row(one), said[one.conversation_id]) for report, one in zip(reports, results, strict=True)]


def _choice(request: PageRequest, run: Run) -> Json:
    chosen = None if run.is_active else request.GET.get("baselineId") or default_baseline_id(run)
    baselines = [] if run.is_active else possible_baselines(run)
    return {"agent": run.agent, "run": run, "baselines": baselines, "chosen": chosen}
