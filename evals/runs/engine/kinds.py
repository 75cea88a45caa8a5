"""What a kind of run tells the engine, the panel and the exports about itself. They know no kind by name."""

from collections.abc import Iterator, Mapping
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any, ClassVar

from django.apps import apps
from django.db.models import QuerySet
from django.utils.module_loading import module_has_submodule
from django_stubs_ext import StrOrPromise

from raiz.common.json import Json

if TYPE_CHECKING:
    from evals.runs.engine.job import Job
    from evals.runs.engine.models import Item, Run


class Kind:
    """An installed app adds kinds by listing them as `KINDS` in its `kind` module."""

    name: ClassVar[str]  # Stored with each run, so it never changes.
    label: ClassVar[StrOrPromise]
    model: ClassVar[type["Run"]]
    item: ClassVar[type["Item"]]
    job: ClassVar[type["Job[Any, Any]"]]
    is_long: ClassVar[bool] = False  # Long runs may fill only half of the workers.

    page: ClassVar[str]  # The name of the route that shows a run's results.
    panel_result: ClassVar[str | None] = None  # The template of its result in the panel, which lists no other run.
    notice: ClassVar[str | None] = None  # The template that tells a run's creator that it has ended.
    form_section: ClassVar[str | None] = None  # The path of its `Section` in the form "New evaluation".
    export: ClassVar[str | None] = None  # The path of its `Table`.

    def page_id(self, run: Any) -> str:
        """What the route of its results takes."""
        return str(run.id)

    def outcome(self, run: Any) -> Json:
        """The facts that its notice shows."""
        return {"passed": run.summary.get("passed"), "total": run.total}

    def ended(self, run: Any) -> None:
        """Called inside the transaction that ends the run, however it ended."""

    def erase(self, conversations: QuerySet[Any]) -> None:
        """Remove all text that came from these conversations, which are about to be deleted."""
        raise NotImplementedError

    def delete(self, run: Any) -> None:
        """Called under the agent's lock. It may refuse by raising."""
        run.delete()


@cache
def kinds() -> Mapping[str, Kind]:
    return {kind.name: kind for module in modules_of_kinds("kind") for kind in module.KINDS}


def modules_of_kinds(name: str) -> Iterator[ModuleType]:
    """That module of each app that adds a kind, such as its `api` or its `urls`."""
    for app in apps.get_app_configs():
        if app.module and module_has_submodule(app.module, "kind"):
            yield import_module(f"{app.name}.{name}")
