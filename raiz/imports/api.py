from rest_framework.parsers import MultiPartParser

from raiz.common.access import Actor, Scope, needs
from raiz.imports import operations
from raiz.imports.models import Import, Line
from raiz.imports.serializers import (
    AnswersInput,
    ImportInput,
    ImportOutput,
    ImportQuery,
    LineOutput,
    LineQuery,
)
from raiz.web.api.routes import Route
from raiz.web.paging import Page
from raiz.web.serializers import validated


@needs(Scope.WRITE_CONVERSATIONS)
def create(actor: Actor, data: object) -> Import:
    """Imports the file in the background. With `preview`, or with a question that the file leaves open, it stores
    nothing and ends up `waiting`. A table's columns and roles are chosen with `column.FIELD` and `role.WORD`."""
    return operations.create_import(actor, **validated(ImportInput, data))


@needs(Scope.WRITE_CONVERSATIONS)
def continue_(actor: Actor, import_id: str, data: object) -> Import:
    """Adds answers to an import that is `waiting`, and imports it, or with `preview` reads it again."""
    return operations.continue_import(actor, import_id, **validated(AnswersInput, data))


@needs(Scope.READ_CONVERSATIONS)
def list_(actor: Actor, data: object) -> Page[Import]:
    return operations.list_imports(actor, **validated(ImportQuery, data))


@needs(Scope.READ_CONVERSATIONS)
def lines(actor: Actor, import_id: str, data: object) -> Page[Line]:
    """What was taken and what was skipped, in the file's order. A preview lists only what it would skip."""
    return operations.list_lines(actor, import_id, **validated(LineQuery, data))


routes = [
    Route("imports.create", "POST /imports", create, ImportOutput, ImportInput, status=201, parser=MultiPartParser),
    Route("imports.list", "GET /imports", list_, ImportOutput, query=ImportQuery),
    Route("imports.get", "GET /imports/{id}", operations.get_import, ImportOutput),
    Route("imports.lines", "GET /imports/{id}/lines", lines, LineOutput, query=LineQuery),
    Route("imports.continue", "POST /imports/{id}/continue", continue_, ImportOutput, AnswersInput),
    Route("imports.undo", "POST /imports/{id}/undo", operations.undo_import, ImportOutput),
    Route("imports.discard", "DELETE /imports/{id}", operations.discard_import),
]
