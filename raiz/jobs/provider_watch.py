"""What every process must know of a provider: how it has been failing, and whether someone is waiting for it."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from datetime import timedelta

from asgiref.sync import sync_to_async
from django import db
from django.db.models import F
from django.utils import timezone

from raiz.jobs.models import ProviderFault, WaitingReply
from raiz.llm.client import Faults, ModelClient
from raiz.llm.lineup import Lineup

logger = logging.getLogger(__name__)

KEPT_FOR = timedelta(hours=24)
RIGHT_OF_WAY = timedelta(seconds=30)


@asynccontextmanager
async def models_for_reply(provider: Lineup) -> AsyncIterator[ModelClient]:
    """For a turn that someone is waiting for. Once it is rate-limited, runs give way until it ends."""
    waiting = WaitingReply(account=provider.account)

    async def take_right_of_way() -> None:
        waiting.until = timezone.now() + RIGHT_OF_WAY
        with suppress(db.Error):  # The reply matters more than this note.
            await waiting.asave()

    async with ModelClient(provider, on_rate_limit=take_right_of_way) as models:
        try:
            yield models
        finally:
            with suppress(db.Error):
                if waiting.pk:
                    await waiting.adelete()
                if faults := models.take_faults():
                    await sync_to_async(record_faults)(provider, faults)


def is_reply_waiting(provider: Lineup) -> bool:
    return WaitingReply.objects.filter(account=provider.account, until__gt=timezone.now()).exists()


def record_faults(provider: Lineup, faults: Faults) -> None:
    minute = timezone.now().replace(second=0, microsecond=0)
    for (model, code), count in faults.items():
        kind = {"account": provider.account, "model": model, "code": code, "minute": minute}
        # Two processes may each add a row for one minute. Counting in only one of them keeps the sum right.
        if counted := ProviderFault.objects.filter(**kind).first():
            ProviderFault.objects.filter(pk=counted.pk).update(count=F("count") + count)
        else:
            ProviderFault.objects.create(**kind, count=count)
            logger.warning("Calls to the model are failing.", extra={"model": model, "code": code})


def forget_old_faults() -> None:
    long_ago = timezone.now() - KEPT_FOR
    for old in (ProviderFault.objects.filter(minute__lt=long_ago), WaitingReply.objects.filter(until__lt=long_ago)):
        if old.exists():  # Reading first spares SQLite's write lock.
            old.delete()
