"""The django-q2 task that finds an evaluation's themes."""

import asyncio
import logging
from collections.abc import Coroutine
from dataclasses import asdict
from datetime import timedelta
from typing import Any, TypeVar

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from evals.insights.faults import low_findings
from evals.insights.models import Grouping
from evals.insights.naming import READ_AT_ONCE, Idea, name_themes, sort_into
from evals.privacy.masking import Mask
from evals.runs.engine.concurrency import together
from evals.runs.engine.models import Status
from evals.runs.evaluations.models import Evaluation
from evals.runs.evaluations.operations import WORST_FIRST
from raiz.jobs.leases import LeaseLost
from raiz.llm.calls import Usage
from raiz.llm.client import ModelClient
from raiz.llm.errors import Failed, Failure, ProviderDown
from raiz.llm.provider import Provider
from raiz.workspaces.providers import provider_of

logger = logging.getLogger(__name__)

Result = TypeVar("Result")

TIME_TO_START = timedelta(minutes=2)
TIME_TO_RENEW = timedelta(seconds=30)
RENEW_EVERY = 3


def weak_reasons(evaluation: Evaluation) -> dict[str, list[str]]:
    """By result, worst first. Themes need nobody's personal data, so it is masked whatever the workspace's policy."""
    results = evaluation.finished_results.filter(erased=False).order_by(*WORST_FIRST)
    weak = {}
    for result_id, findings, contact in results.values_list("id", "findings", "conversation__contact"):
        if reasons := [finding["reason"] for finding in low_findings(findings)]:
            weak[result_id] = Mask(contact or {})(reasons)
    return weak


def find_themes(grouping_id: str) -> None:
    queued = Grouping.objects.filter(pk=grouping_id, stage=Status.QUEUED)
    running = Grouping.objects.filter(pk=grouping_id, stage=Status.RUNNING)
    if not queued.update(stage=Status.RUNNING, deadline=timezone.now() + TIME_TO_RENEW):
        return
    try:
        grouping = running.select_related("evaluation__stored").get()
        evaluation, weak = grouping.evaluation, weak_reasons(grouping.evaluation)
        assert evaluation.stored
        asking = _ask(provider_of(evaluation.workspace_id), grouping, evaluation.stored.content.language, weak)
        _save(running, grouping, _while_renewing(running, asking))
    except (LeaseLost, Grouping.DoesNotExist):
        pass
    except (Failed, ProviderDown) as failure:
        running.update(stage=Status.FAILED, failure=failure.code, usage=grouping.usage)
    except Exception:
        logger.exception("Grouping %s failed.", grouping_id)
        running.update(stage=Status.FAILED, failure=Failure.INTERNAL)


async def _ask(
    provider: Provider, grouping: Grouping, language: str, weak: dict[str, list[str]]
) -> list[tuple[Idea, list[str]]]:
    """Each theme, with the ids of its results."""
    ids = list(weak)
    async with ModelClient(provider) as models:
        try:
            ideas = await name_themes(models, grouping.model, language, list(weak.values()))
            themes: list[tuple[Idea, list[str]]] = [(idea, []) for idea in ideas]

            async def sort(batch: list[str]) -> None:
                chosen = await sort_into(models, grouping.model, ideas, [weak[result_id] for result_id in batch])
                for result_id, index in zip(batch, chosen, strict=True):
                    if index is not None:
                        themes[index][1].append(result_id)

            await together(*(sort(ids[start : start + READ_AT_ONCE]) for start in range(0, len(ids), READ_AT_ONCE)))
        finally:
            grouping.usage = asdict(models.take_usage().get(grouping.model, Usage()))
    return themes


def _while_renewing(running: QuerySet[Grouping], work: Coroutine[Any, Any, Result]) -> Result:
    """The loop pauses for each renewal, as Django refuses a query from inside one."""
    with asyncio.Runner() as runner:
        task = runner.get_loop().create_task(work)
        while not task.done():
            if not running.update(deadline=timezone.now() + TIME_TO_RENEW):
                raise LeaseLost
            runner.run(asyncio.wait([task], timeout=RENEW_EVERY))
        return task.result()


@transaction.atomic
def _save(running: QuerySet[Grouping], grouping: Grouping, themes: list[tuple[Idea, list[str]]]) -> None:
    if running.update(stage=Status.COMPLETED, usage=grouping.usage):
        for idea, members in themes:
            if members:
                name, expectation = idea.name.strip(), idea.expectation.strip()
                theme = grouping.themes.create(name=name, expectation=expectation, count=len(members))
                theme.results.set(grouping.evaluation.results.filter(pk__in=members).only("id"))
