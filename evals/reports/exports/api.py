from evals.reports.exports.operations import ExportQuery, export_evaluation, export_replay
from raiz.web.api.routes import Route

FILES = ("text/csv", "application/x-ndjson")

routes = [
    Route("evaluations.export", "GET /evaluations/{id}/export", export_evaluation, query=ExportQuery, files=FILES),
    Route("evalRuns.export", "GET /eval-runs/{id}/export", export_replay, query=ExportQuery, files=FILES),
]
