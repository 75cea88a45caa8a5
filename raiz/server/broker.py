"""django-q2's queue in the database, for tasks that keep their own leases."""

import logging
import time

from django import db
from django.db.models import QuerySet
from django_q.brokers.orm import ORM
from django_q.conf import Conf
from django_q.models import OrmQ

logger = logging.getLogger(__name__)


class Broker(ORM):  # type: ignore[misc]
    @staticmethod
    def get_connection(list_key: str | None = None) -> QuerySet[OrmQ]:
        """The original closes the connection first, so it would sign in to PostgreSQL again at every poll."""
        tasks: QuerySet[OrmQ] = OrmQ.objects.all()
        return tasks

    def dequeue(self) -> list[tuple[None, str]]:
        """Oldest first. Taking a task deletes it: if it is lost, the sweep that watches its deadline sends another."""
        try:
            for task in OrmQ.objects.filter(key=self.list_key).order_by("id")[:1]:
                is_ours, _ = OrmQ.objects.filter(pk=task.pk).delete()
                return [(None, task.payload)] if is_ours else []
        except db.Error as fault:  # The original would stop every worker, even for a restart of a second.
            logger.warning("The queue cannot be read.", extra={"code": type(fault).__name__})
            db.connections.close_all()
            time.sleep(1)
        time.sleep(Conf.POLL)
        return []
