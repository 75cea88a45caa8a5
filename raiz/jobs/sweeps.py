"""The one way to do periodic work: a quick function, named in `RAIZ_SWEEPS`, that looks for what is due.

Every `start` and `worker` calls each one every few seconds. So a sweep keeps its due times in its own rows, takes a row
with a conditional update or a lock, and hands anything slow to a task.
"""

import logging
from collections.abc import Callable, Iterable

from django import db
from django.conf import settings
from django.utils.module_loading import import_string

logger = logging.getLogger(__name__)

Sweep = Callable[[], object]


def all_sweeps() -> list[Sweep]:
    return [import_string(path) for path in settings.RAIZ_SWEEPS]


def run_sweeps(sweeps: Iterable[Sweep]) -> None:
    """One that fails stops no other, and is tried again next time."""
    for sweep in sweeps:
        try:
            sweep()
        except (db.OperationalError, db.InterfaceError) as fault:
            logger.warning("The database cannot be used by %s.", sweep.__name__, extra={"code": type(fault).__name__})
            db.connections.close_all()
        except Exception:
            logger.exception("%s failed, and will be tried again.", sweep.__name__)
            db.connections.close_all()
