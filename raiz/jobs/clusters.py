"""Each `start` and `worker` says in the database that its workers are running."""

import logging
import os
import socket
from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from raiz.jobs.models import Cluster, key_fingerprint

logger = logging.getLogger(__name__)

SHOWN_FOR = timedelta(hours=1)  # After it went silent.
_supervisor_pid = os.getpid()  # Taken before the fork, so that its workers inherit it.


def own_name() -> str:
    return f"{socket.gethostname()}:{_supervisor_pid}"


def beat() -> None:
    now = timezone.now()
    facts = {"seen_at": now, "workers": settings.RAIZ_WORKERS, "key_fingerprint": key_fingerprint()}
    if not Cluster.objects.filter(name=own_name()).update(**facts):
        Cluster.objects.filter(seen_at__lt=now - SHOWN_FOR).delete()
        Cluster.objects.create(name=own_name(), **facts)
        if keys_differ():
            logger.warning("Another process on this database has another secret key. Give all one RAIZ_SECRET_KEY.")


def leave() -> None:
    Cluster.objects.filter(name=own_name()).delete()


def keys_differ() -> bool:
    """If so, each drops the tasks of the others, and cannot read the secrets that they saved."""
    return Cluster.running().values("key_fingerprint").distinct().count() > 1
