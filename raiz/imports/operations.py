from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import Unpack
from zoneinfo import ZoneInfo

from django.conf import settings
from django.core.files import File
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from raiz.agents.models import Agent
from raiz.agents.operations.agents import find_agent
from raiz.common.access import Actor, Scope, needs
from raiz.common.errors import InvalidInput, InvalidState
from raiz.common.json import storable
from raiz.common.lookups import found
from raiz.imports import jobs, undoing
from raiz.imports.models import LEASE_LENGTH, Import, ImportStatus, Line
from raiz.imports.readers import reader_for
from raiz.imports.readers.items import Unreadable
from raiz.imports.readers.source import MB, SourceFile, check_file_size
from raiz.web.paging import Page, Paging, paged

Answers = Mapping[str, str]  # By the key of their question.


def imports_of(actor: Actor) -> QuerySet[Import]:
    return Import.objects.filter(workspace=actor.workspace)


@needs(Scope.WRITE_CONVERSATIONS)
def create_import(
    actor: Actor,
    agent_id: str,
    file: "File[bytes]",
    *,
    answers: Answers | None = None,
    at: datetime | None = None,
    preview: bool = False,
) -> Import:
    """Imports the file in the background. With `preview`, or with a question that the file leaves open, it stores
    nothing and ends up `waiting`. A table's columns and roles are chosen with `column.FIELD` and `role.WORD`."""
    check_file_size(file.size)
    with jobs.on_disk(file.chunks()) as copy:
        record = _new_import(actor, agent_id, SourceFile(copy, file.name or ""), answers or {}, at, preview=preview)
        with transaction.atomic():
            copy.seek(0)
            record.save(force_insert=True)
            while chunk := copy.read(MB):
                record.chunks.create(data=chunk)
            jobs.enqueue(record, ImportStatus(record.status))
    return record


@needs(Scope.WRITE_CONVERSATIONS)
def import_file(actor: Actor, agent_id: str, path: Path, *, answers: Answers, at: datetime | None = None) -> Import:
    """Import a file of this machine in this process."""
    with path.open("rb") as file:
        record = _new_import(actor, agent_id, SourceFile(file, path.name), answers, at, preview=False)
    record.save(force_insert=True)
    jobs.work(record.id, path)
    return found(imports_of(actor), record.id)


@needs(Scope.WRITE_CONVERSATIONS)
def continue_import(
    actor: Actor, import_id: str, *, answers: Answers | None = None, at: datetime | None = None, preview: bool = False
) -> Import:
    """Adds answers to an import that is `waiting`, and imports it, or with `preview` reads it again."""
    with transaction.atomic():
        record = _lock_waiting(actor, import_id)
        record.lines.all().delete()
        record.answers |= answers or {}
        record.at = _in_zone_of(record.agent, at or record.at)
        vars(record).update(jobs.NO_COUNTS, sample=[])
        jobs.enqueue(record, ImportStatus.READING if preview else ImportStatus.IMPORTING)
    return record


@needs(Scope.WRITE_CONVERSATIONS)
def discard_import(actor: Actor, import_id: str) -> None:
    """Forgets an import that is `waiting`, and its file."""
    with transaction.atomic():
        _lock_waiting(actor, import_id).delete()


@needs(Scope.WRITE_CONVERSATIONS, Scope.WRITE_AGENTS)
def undo_import(actor: Actor, import_id: str) -> Import:
    """In the background, erases the conversations and messages that it added, with their cases, kept ones too."""
    with transaction.atomic():
        record = found(imports_of(actor).select_for_update(), import_id)
        if not record.can_be_undone:
            raise InvalidState(_("Only an import that has ended and took something can be undone."))
        if later := undoing.later_import(record):
            message = _("A later import, %(file)s, added to these conversations. Undo that one first.")
            raise InvalidState(message % {"file": later.file_name}, importId=later.id)
        jobs.enqueue(record, ImportStatus.UNDOING)
    return record


@needs(Scope.READ_CONVERSATIONS)
def get_import(actor: Actor, import_id: str) -> Import:
    return found(imports_of(actor), import_id)


@needs(Scope.READ_CONVERSATIONS)
def list_imports(actor: Actor, *, agent_id: str | None = None, **paging: Unpack[Paging]) -> Page[Import]:
    rows = imports_of(actor)
    return paged(rows.filter(agent_id=agent_id) if agent_id else rows, paging)


@needs(Scope.READ_CONVERSATIONS)
def list_lines(actor: Actor, import_id: str, *, outcome: str | None = None, **paging: Unpack[Paging]) -> Page[Line]:
    """What was taken and what was skipped, in the file's order. A preview lists only what it would skip."""
    rows = found(imports_of(actor), import_id).lines.all()
    return paged(rows.filter(outcome=outcome) if outcome else rows, paging, ("part", "line", "id"))


def _new_import(
    actor: Actor, agent_id: str, source: SourceFile, answers: Answers, at: datetime | None, *, preview: bool
) -> Import:
    agent = find_agent(actor, agent_id)
    try:
        reader = reader_for(source)
    except Unreadable as fault:
        raise InvalidInput.of("file", str(fault)) from None
    return Import(
        workspace=actor.workspace,
        agent=agent,
        file_name=storable(source.name)[-200:],
        format=reader.format,
        created_by=actor.name,
        language=translation.get_language() or settings.LANGUAGE_CODE,
        status=ImportStatus.READING if preview else ImportStatus.IMPORTING,
        at=_in_zone_of(agent, at),
        answers=dict(answers),
        lease_ends_at=timezone.now() + LEASE_LENGTH,
    )


def _in_zone_of(agent: Agent, time: datetime | None) -> datetime | None:
    return time.replace(tzinfo=ZoneInfo(agent.content.timezone)) if time and not time.tzinfo else time


def _lock_waiting(actor: Actor, import_id: str) -> Import:
    record = found(imports_of(actor).select_for_update(), import_id)
    if record.status != ImportStatus.WAITING:
        raise InvalidState(_("This import is no longer waiting. Open it again to see how it went."))
    return record
