from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Generic, TypeVar

from django.db.models import QuerySet
from django.utils import timezone

from evals.runs.engine.models import Item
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
        pending = type(item)._default_manager.filter(pk=item.pk, finished_at=None)
        # Erasure wins: a result that was in flight must not bring the text back.
        if not pending.filter(erased=False).update(finished_at=timezone.now(), **result):
            pending.update(finished_at=timezone.now(), error_code=Failure.SOURCE_DELETED)
