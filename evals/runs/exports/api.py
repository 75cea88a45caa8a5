from rest_framework import serializers

from evals.runs.engine.models import Run
from evals.runs.engine.operations import runs_of
from evals.runs.exports.operations import DELIMITERS, Download, export_run
from raiz.common.access import Actor, needs
from raiz.common.lookups import found
from raiz.web.api.routes import Route
from raiz.web.serializers import Input

FILES = ("text/csv", "application/x-ndjson")


class ExportQuery(Input):
    format = serializers.ChoiceField(["csv", "jsonl"], default="csv")
    delimiter = serializers.ChoiceField(list(DELIMITERS), default="comma", help_text="For CSV.")


def export_route(name: str, address: str, model: type[Run]) -> Route:
    @needs(*export_run.scopes)
    def export(actor: Actor, /, run_id: str, **options: str) -> Download:
        """The finished results, as a CSV or JSON Lines file."""
        return export_run(actor, found(runs_of(actor, model), run_id).id, readable=False, **options)

    return Route(f"{name}.export", f"GET {address}/{{id}}/export", export, query=ExportQuery, files=FILES)
