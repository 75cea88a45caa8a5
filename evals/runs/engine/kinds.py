"""Each kind of run registers its job here, so that the engine knows none of them."""

from typing import TYPE_CHECKING, Any

from django.utils.module_loading import import_string

if TYPE_CHECKING:
    from evals.runs.engine.job import Job

_JOBS: dict[str, str] = {}


def register(kind: str, job_path: str) -> None:
    _JOBS[kind] = job_path


def job_type(kind: str) -> "type[Job[Any, Any]]":
    job: type[Job[Any, Any]] = import_string(_JOBS[kind])
    return job
