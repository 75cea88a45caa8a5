from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Generic, TypeVar

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from evals.runs.engine.models import Item
from raiz.common.bulk import update_many
from raiz.common.json import Json
from raiz.llm.errors import Failed, Failure

if TYPE_CHECKING:
    from evals.runs.engine.session import Session

Row = TypeVar("Row", bound=Item)
Source = TypeVar("Source")


class RunFailed(Exception):
    """For a run that is of no use without this item. The item stays unfinished, so a resume takes it again."""

    def __init__(self, cause: Failed) -> None:
        super().__init__(cause.code)
        self.code = cause.code


class Job(ABC, Generic[Row, Source]):
    """The work of a kind of run: how to list its items, work on one, and sum them up.

    Plain methods run in the session's database thread. Coroutines never touch the database themselves.
    """

    @abstractmethod
    def __init__(self, run_id: str) -> None: ...

    @staticmethod
    @abstractmethod
    def summarize(run_id: str) -> Json:
        """Counts and scores of what is finished, with `done` among them."""

    @abstractmethod
    def items(self) -> QuerySet[Row]: ...

    @abstractmethod
    def load(self, items: list[Row]) -> list[Source]:
        """What `work` needs for each of these items."""

    async def prepare(self, session: "Session") -> None:
        """Runs before the items, and again after a resume. Raising Failed ends the run."""

    @abstractmethod
    async def work(self, session: "Session", item: Row, source: Source) -> None:
        """Save the item's result with `finish`, or raise Failed to make that its result."""

    def finish(self, item: Row, **result: object) -> None:
        with transaction.atomic(savepoint=False):
            self.finish_many([(item, result)])

    def finish_many(self, results: list[tuple[Row, Json]]) -> None:
        """For `Session.save_with_others`. An item that is finished already stays as it is."""
        model, ended = type(results[0][0]), {"finished_at": timezone.now()}
        items = model._default_manager.select_for_update().filter(pk__in=[item.pk for item, _result in results])
        is_erased = dict(items.filter(finished_at=None).values_list("pk", "erased"))
        # Erasure wins: a result that was in flight must not bring the text back.
        lost = {"error_code": Failure.SOURCE_DELETED}
        changes = {item.pk: lost if is_erased[item.pk] else result for item, result in results if item.pk in is_erased}
        update_many(model, {key: ended | result for key, result in changes.items()})
