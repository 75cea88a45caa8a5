"""The work on an import, in a worker or in the `import` command."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO
from zoneinfo import ZoneInfo

from django.db import transaction
from django.utils import timezone, translation
from django.utils.translation import gettext as _
from django_q.tasks import async_task

from raiz.imports import storing, undoing
from raiz.imports.models import BUSY, LEASE_LENGTH, Chunk, Import, ImportStatus, LineOutcome
from raiz.imports.readers import reader_for
from raiz.imports.readers.items import ReadOptions, Unreadable
from raiz.imports.readers.source import SourceFile
from raiz.jobs.leases import Lease, LeaseLost

logger = logging.getLogger(__name__)

KEEP_WAITING = timedelta(hours=24)
NO_COUNTS = dict.fromkeys([*LineOutcome.values, "messages"], 0)


def enqueue(record: Import, status: ImportStatus) -> None:
    record.status, record.error_message, record.updated_at = status, None, timezone.now()
    record.lease, record.lease_ends_at = None, record.updated_at + LEASE_LENGTH
    record.save()
    async_task(f"{__name__}.work", record.id)


def claim(import_id: str) -> Import | None:
    lease = Lease.take(Import.objects.filter(status__in=BUSY), import_id, LEASE_LENGTH)
    return lease.row.select_related("agent", "workspace").first() if lease else None


def work(import_id: str, path: Path | None = None) -> None:
    """Do what the import's status says, reading its upload or else `path`. A task that arrives twice does nothing."""
    if (record := claim(import_id)) is None:
        return
    with translation.override(record.language), record.held_lease.heartbeat(), suppress(LeaseLost):
        try:
            if record.status == ImportStatus.UNDOING:
                undoing.undo(record)
                _end(record, ImportStatus.UNDONE)
            else:
                _read(record, path)
        except Unreadable as fault:
            _end(record, ImportStatus.FAILED, str(fault))
        except LeaseLost:
            raise
        except BaseException as fault:
            _end(record, ImportStatus.FAILED, _interrupted(record))
            if not isinstance(fault, Exception):
                raise
            logger.exception("Import %s failed", record.id)


def sweep() -> None:
    """End imports whose process died, queue again those whose task was lost, and forget abandoned uploads."""
    now = timezone.now()
    overdue = Import.objects.filter(status__in=BUSY, lease_ends_at__lt=now)
    abandoned = Import.objects.filter(status=ImportStatus.WAITING, updated_at__lt=now - KEEP_WAITING)
    if not (overdue | abandoned).exists():  # Reading first spares SQLite's write lock.
        return
    with transaction.atomic():
        abandoned.delete()
        for record in overdue.select_for_update():
            if record.lease is None:
                enqueue(record, ImportStatus(record.status))
            else:
                with translation.override(record.language):
                    _end(record, ImportStatus.FAILED, _interrupted(record))


@contextmanager
def on_disk(chunks: Iterable[bytes]) -> Iterator[IO[bytes]]:
    """The copy has no name, so a process that is killed leaves nothing behind."""
    with TemporaryFile() as copy:
        copy.writelines(chunks)
        copy.flush()
        yield copy


def _read(record: Import, path: Path | None) -> None:
    with path.open("rb") if path else on_disk(_upload(record)) as file:
        source = SourceFile(file, record.file_name)
        options = ReadOptions(ZoneInfo(record.agent.content.timezone), record.answers)
        storing.store_items(record, reader_for(source).read(source, options))
    if record.has_open_questions:
        record.save_if_held(status=ImportStatus.WAITING, lease=None, questions=record.questions, total=None)
    elif record.status == ImportStatus.READING:
        preview = {"questions": record.questions, "sample": record.sample, "total": record.done}
        record.save_if_held(status=ImportStatus.WAITING, lease=None, **preview)
    elif record.done == record.ignored:
        raise Unreadable(_("The file holds no messages."))
    else:
        _end(record, ImportStatus.COMPLETED)


def _upload(record: Import) -> Iterator[bytes]:
    for chunk_id in list(record.chunks.order_by("id").values_list("id", flat=True)):
        yield bytes(Chunk.objects.get(pk=chunk_id).data)


def _end(record: Import, status: ImportStatus, error_message: str | None = None) -> None:
    """Forgets the file, and all that was copied from it."""
    answered = [
        question | {"choices": {question["answer"]: question["choices"][question["answer"]]}}
        for question in record.questions
        if question["answer"]
    ]
    with transaction.atomic():
        record.save_if_held(status=status, error_message=error_message, lease=None, sample=[], questions=answered)
        record.chunks.all().delete()
        if record.status == ImportStatus.READING:  # Its counts were only foreseen.
            Import.objects.filter(pk=record.pk).update(**NO_COUNTS)
            record.lines.all().delete()


def _interrupted(record: Import) -> str:
    if record.status == ImportStatus.UNDOING:
        return _("Undoing was interrupted. Undo it again to finish.")
    return _("The import was interrupted. What it took is kept: import the file again to add the rest.")
