"""Keeps a worker's batch and a deletion from overlapping, which on PostgreSQL would fail one of them."""

from django.db.models import QuerySet

from evals.runs.engine.models import ACTIVE, Run
from raiz.agents.models import Agent
from raiz.conversations.models import Conversation


def before_deleting_agent(agent: Agent, **signal: object) -> None:
    _hold(agent.runs.all())


def before_erasing(conversations: QuerySet[Conversation], **signal: object) -> None:
    _hold(Run.objects.filter(agent__in=conversations.values("agent")))


def _hold(runs: QuerySet[Run]) -> None:
    """A batch begins by renewing its lease, so it waits here until the deletion is committed."""
    list(runs.filter(status__in=ACTIVE).select_for_update(no_key=True).order_by("id").values_list("id"))
