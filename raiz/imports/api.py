from collections.abc import Mapping
from typing import IO, Any

from rest_framework.parsers import MultiPartParser

from raiz.common.api.routes import Route
from raiz.imports import operations
from raiz.imports.readers.source import MB, check_file_size
from raiz.imports.serializers import AnswersInput, ImportInput, ImportOutput, ImportQuery, LineOutput, LineQuery


class UploadParser(MultiPartParser):
    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        assert parser_context
        check_file_size(int(parser_context["request"].META.get("CONTENT_LENGTH") or 0) - MB)  # Before it is copied.
        return super().parse(stream, media_type, parser_context)


routes = [
    Route(
        "imports.create",
        "POST /imports",
        operations.create_import,
        ImportOutput,
        ImportInput,
        status=201,
        parser=UploadParser,
    ),
    Route("imports.list", "GET /imports", operations.list_imports, ImportOutput, query=ImportQuery),
    Route("imports.get", "GET /imports/{id}", operations.get_import, ImportOutput),
    Route("imports.lines", "GET /imports/{id}/lines", operations.list_lines, LineOutput, query=LineQuery),
    Route("imports.continue", "POST /imports/{id}/continue", operations.continue_import, ImportOutput, AnswersInput),
    Route("imports.undo", "POST /imports/{id}/undo", operations.undo_import, ImportOutput),
    Route("imports.discard", "DELETE /imports/{id}", operations.discard_import),
]
