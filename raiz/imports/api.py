from rest_framework.parsers import MultiPartParser

from raiz.imports import operations
from raiz.imports.serializers import AnswersInput, ImportInput, ImportOutput, ImportQuery, LineOutput, LineQuery
from raiz.web.api.routes import Route

routes = [
    Route(
        "imports.create",
        "POST /imports",
        operations.create_import,
        ImportOutput,
        ImportInput,
        status=201,
        parser=MultiPartParser,
    ),
    Route("imports.list", "GET /imports", operations.list_imports, ImportOutput, query=ImportQuery),
    Route("imports.get", "GET /imports/{id}", operations.get_import, ImportOutput),
    Route("imports.lines", "GET /imports/{id}/lines", operations.list_lines, LineOutput, query=LineQuery),
    Route("imports.continue", "POST /imports/{id}/continue", operations.continue_import, ImportOutput, AnswersInput),
    Route("imports.undo", "POST /imports/{id}/undo", operations.undo_import, ImportOutput),
    Route("imports.discard", "DELETE /imports/{id}", operations.discard_import),
]
