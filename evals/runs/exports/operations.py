from collections.abc import AsyncIterator, Callable, Iterator
from typing import Any

from asgiref.sync import sync_to_async
from django.http import StreamingHttpResponse
from django.utils import translation
from django.utils.http import content_disposition_header
from django.utils.module_loading import import_string
from django.utils.text import slugify
from django.utils.translation import gettext as _

from evals.privacy.masks import Masks
from evals.runs.engine.models import Run
from evals.runs.engine.operations import get_run
from evals.runs.exports.formats import Csv, json_line
from evals.runs.exports.records import NEVER_PERSONAL, Table
from raiz.common.access import Actor, Scope, needs
from raiz.common.errors import NotFound
from raiz.common.json import Json
from raiz.conversations.transcripts import transcripts

BATCH = 50
DELIMITERS = {"comma": ",", "semicolon": ";"}


class Download(StreamingHttpResponse):
    async def __aiter__(self) -> AsyncIterator[bytes]:
        """Under ASGI, Django would read all of a plain iterator into memory before it sent any."""
        parts = iter(self)
        while (part := await sync_to_async(lambda: next(parts, None))()) is not None:
            yield part


@needs(Scope.READ_AGENTS, Scope.READ_CONVERSATIONS)
def export_run(
    actor: Actor, run_id: str, format: str = "csv", delimiter: str = "comma", *, readable: bool = False
) -> Download:
    """A `readable` CSV has its headings and values in the reader's language, in place of the API's names."""
    run = get_run(actor, run_id)
    if not run.of_kind.export:
        raise NotFound(_("This kind of run has nothing to export."))
    table: Table = import_string(run.of_kind.export)(run)
    language = translation.get_language()  # The request's no longer holds by the time the file is written.
    if format == "csv":
        columns = {**table.columns, **(table.browser_columns if readable else {})}
        csv, cells = Csv(list(columns), DELIMITERS[delimiter]), table.readable_cells if readable else table.cells
        heading = csv.heading(list(map(str, columns.values() if readable else columns)))
        parts = _parts(run, table, language, heading, lambda record: csv.line(cells(record)))
        response = Download(parts, content_type="text/csv; charset=utf-8")
    else:
        response = Download(_parts(run, table, language, "", json_line), content_type="application/x-ndjson")
    name = "-".join(filter(None, [slugify(run.name or "")[:80], run.id]))
    response["Content-Disposition"] = content_disposition_header(True, f"{name}.{format}") or ""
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
            lines = [line(_masked(record, table, masks.of(conversation_of[record["id"]]))) for record in records]
        yield "".join(lines)


def _masked(record: Json, table: Table, mask: Callable[[Any], Any]) -> Json:
    def field(name: str, value: Any) -> Any:
        if name in table.own_lists:
            return [_masked(entry, table, mask) for entry in value]
        return value if name in NEVER_PERSONAL else mask(value)

    return {name: field(name, value) for name, value in record.items()}
