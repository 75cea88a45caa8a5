from django.http.response import HttpResponseBase

from evals.reports.exports.operations import export_evaluation, export_replay
from evals.runs.replays.models import Replay
from raiz.web.pages import PageRequest, page


@page
def download(request: PageRequest, run_id: str) -> HttpResponseBase:
    export = export_replay if run_id.startswith(Replay.prefix) else export_evaluation
    return export(request.actor, run_id, request.GET.dict())
