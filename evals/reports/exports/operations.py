from collections.abc import Callable, Iterator
from typing import Any

from django.utils import translation
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from rest_framework import serializers

from evals.privacy.masks import Masks
from evals.reports.exports.formats import Csv, json_line
from evals.reports.exports.records import NEVER_PERSONAL, EvaluationTable, ReplayTable, Table
from evals.reports.exports.streaming import Download
from evals.runs.engine.models import Run
from evals.runs.evaluations.operations import get_evaluation
from evals.runs.replays.operations import get_replay
from raiz.common.access import Actor, Scope, needs
from raiz.common.json import Json
from raiz.conversations.transcripts import transcripts
from raiz.web.serializers import Input, validated

BATCH = 50
DELIMITERS = {"comma": ",", "semicolon": ";"}


class ExportQuery(Input):
    format = serializers.ChoiceField(["csv", "jsonl"], default="csv")
    delimiter = serializers.ChoiceField(list(DELIMITERS), default="comma", help_text="For CSV.")


@needs(Scope.READ_AGENTS, Scope.READ_CONVERSATIONS)
def export_evaluation(actor: Actor, evaluation_id: str, query: object) -> Download:
    """The finished conversations, worst first, as a CSV or JSON Lines file."""
    run = get_evaluation(actor, evaluation_id)
    return _download(run, EvaluationTable(run), validated(ExportQuery, query))


@needs(Scope.READ_AGENTS, Scope.READ_CONVERSATIONS)
def export_replay(actor: Actor, run_id: str, query: object) -> Download:
    """The finished cases, as a CSV or JSON Lines file."""
    run = get_replay(actor, run_id)
    return _download(run, ReplayTable(run), validated(ExportQuery, query))


def _download(run: Run, table: Table, query: Json) -> Download:
    language = translation.get_language()  # The request's no longer holds by the time the file is written.
    if query["format"] == "csv":
        csv = Csv(table.columns, DELIMITERS[query["delimiter"]])
        parts = _parts(run, table, language, csv.heading(), lambda record: csv.line(table.cells(record)))
        response = Download(parts, content_type="text/csv; charset=utf-8")
    else:
        response = Download(_parts(run, table, language, "", json_line), content_type="application/x-ndjson")
    name = "-".join(filter(None, [slugify(run.name or "")[:80], run.id]))
    response["Content-Disposition"] = content_disposition_header(True, f"{name}.{query['format']}") or ""
    response["Cache-Control"] = "no-store"
    return response


def _parts(run: Run, table: Table, language: str | None, heading: str, line: Callable[[Json], str]) -> Iterator[str]:
    yield heading
    masks, listed = Masks(run.workspace_id), list(table.results.values_list("id", "conversation_id"))
    for start in range(0, len(listed), BATCH):
        conversation_of = dict(listed[start : start + BATCH])
        masks.load(conversation_of.values())  # First: a conversation that is erased after this has no text left.
        said = transcripts(conversation_of.values())
        with translation.override(language):
            records = [
                table.record(result, said[result.conversation_id])
                for result in table.results.filter(pk__in=conversation_of)
            ]
        yield "".join(line(_masked(record, table, masks.of(conversation_of[record["id"]]))) for record in records)


def _masked(record: Json, table: Table, mask: Callable[[Any], Any]) -> Json:
    def field(name: str, value: Any) -> Any:
        if name in table.own_lists:
            return [_masked(entry, table, mask) for entry in value]
        return value if name in NEVER_PERSONAL else mask(value)

    return {name: field(name, value) for name, value in record.items()}
