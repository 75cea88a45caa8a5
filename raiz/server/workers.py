"""The django-q2 cluster, as a service of the supervisor."""

import multiprocessing
import os
import signal
import uuid

from django_q.cluster import Sentinel
from django_q.signals import post_spawn

from raiz.server.supervisor import Service, stop_with_parent


class AllOrNothing(Sentinel):  # type: ignore[misc]
    """Stops when any process dies. A killed one may hold the queue's lock, and its replacement would wait for ever."""

    def guard(self) -> None:
        stop_with_parent()
        super().guard()

    def reincarnate(self, process: object) -> None:
        os.killpg(0, signal.SIGTERM)


def run_cluster() -> None:
    post_spawn.connect(stop_with_parent)
    context = multiprocessing.get_context("fork")
    AllOrNothing(context.Event(), context.Event(), uuid.uuid4())


def workers() -> Service:
    return Service("workers", run_cluster)
