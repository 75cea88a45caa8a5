"""The routes that every kind of run has."""

from typing import Any

from evals.runs.engine import operations
from evals.runs.engine.models import Run
from evals.runs.engine.serializers import ResumeInput, RunQuery
from raiz.common.access import Actor, needs
from raiz.common.lookups import found
from raiz.web.api.routes import Route
from raiz.web.paging import Page
from raiz.web.serializers import Output


def run_routes(
    name: str,
    address: str,
    model: type[Run],
    output: type[Output],
    summary: type[Output] | None = None,
    query: type[RunQuery] = RunQuery,
) -> list[Route]:
    """List, get, cancel, resume and delete. A list shows each run's `summary`, if that is shorter than `output`."""
    reading, writing = needs(*operations.get_run.scopes), needs(*operations.cancel_run.scopes)

    @reading
    def list_all(actor: Actor, /, **asked: Any) -> Page[Run]:
        """Newest first."""
        return operations.list_runs(actor, model, **asked)

    @reading
    def get(actor: Actor, run_id: str) -> Run:
        return found(operations.runs_of(actor, model), run_id)

    @writing
    def cancel(actor: Actor, run_id: str) -> Run:
        """Stop making model calls. What had finished is kept."""
        return operations.cancel_run(actor, get(actor, run_id).id)

    @writing
    def resume(actor: Actor, run_id: str) -> Run:
        """Go on with a run that failed, once the cause is mended. Only what is left is paid for."""
        return operations.resume_run(actor, get(actor, run_id).id)

    @writing
    def delete(actor: Actor, run_id: str) -> None:
        """Final. Its results go with it, and so do its simulated conversations, unless a case refers to them."""
        operations.delete_run(actor, get(actor, run_id).id)

    return [
        Route(f"{name}.list", f"GET {address}", list_all, summary or output, query=query),
        Route(f"{name}.get", f"GET {address}/{{id}}", get, output),
        Route(f"{name}.cancel", f"POST {address}/{{id}}/cancel", cancel, output),
        Route(f"{name}.resume", f"POST {address}/{{id}}/resume", resume, output, ResumeInput),
        Route(f"{name}.delete", f"DELETE {address}/{{id}}", delete),
    ]
