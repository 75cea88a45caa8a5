from datetime import timedelta

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from raiz.agents.models import Agent
from raiz.common.models import OrderedJSONField, Resource
from raiz.conversations.models import Conversation
from raiz.jobs.leases import Lease
from raiz.workspaces.models import Workspace


class ImportStatus(models.TextChoices):
    READING = "reading", _("Reading")  # For a preview.
    WAITING = "waiting", _("Waiting for you")
    IMPORTING = "importing", _("Importing")
    COMPLETED = "completed", _("Imported")
    FAILED = "failed", _("Error")
    UNDOING = "undoing", _("Undoing")
    UNDONE = "undone", _("Undone")


class LineOutcome(models.TextChoices):
    ADDED = "added", _("Added")
    GROWN = "grown", _("Extended")
    KNOWN = "known", _("Already there")
    IGNORED = "ignored", _("Not a message")
    BAD = "bad", _("Skipped")


LEASE_LENGTH = timedelta(seconds=60)
BUSY = [ImportStatus.READING, ImportStatus.IMPORTING, ImportStatus.UNDOING]


class Import(Resource):
    """One file, from its upload to its undoing."""

    prefix = "imp"

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="imports")
    agent = models.ForeignKey(Agent, models.CASCADE, related_name="imports")
    file_name = models.CharField(max_length=200)
    format = models.CharField(max_length=10)
    created_by = models.CharField(max_length=200)
    language = models.CharField(max_length=10)  # Of its questions and reasons.
    status = models.CharField(max_length=9, choices=ImportStatus, db_index=True)
    error_message = models.TextField(null=True)
    updated_at = models.DateTimeField(default=timezone.now)

    at = models.DateTimeField(null=True)  # For messages that have no time.
    answers = models.JSONField(default=dict)
    questions = OrderedJSONField(default=list)
    sample = OrderedJSONField(default=list)  # The preview's first conversations.

    # While it waits, these are what importing would do.
    added = models.PositiveIntegerField(default=0)
    grown = models.PositiveIntegerField(default=0)
    known = models.PositiveIntegerField(default=0)
    ignored = models.PositiveIntegerField(default=0)
    bad = models.PositiveIntegerField(default=0)
    messages = models.PositiveIntegerField(default=0)
    total = models.PositiveIntegerField(null=True)  # What `done` will reach, if a preview has told.
    not_undone = models.PositiveIntegerField(default=0)  # Conversations that were written to, or imported again, since.

    lease = models.UUIDField(null=True)
    lease_ends_at = models.DateTimeField(null=True)

    @property
    def held_lease(self) -> "Lease[Import]":
        return Lease(Import, self.pk, self.lease, LEASE_LENGTH)

    def save_if_held(self, **fields: object) -> None:
        """Raises LeaseLost otherwise. In a transaction, that guards its other writes too."""
        self.held_lease.renew(**fields, updated_at=timezone.now())

    @property
    def done(self) -> int:
        return self.added + self.grown + self.known + self.ignored + self.bad

    @property
    def is_busy(self) -> bool:
        return self.status in BUSY

    @property
    def has_open_questions(self) -> bool:
        return any(question["answer"] is None for question in self.questions)

    @property
    def has_taken(self) -> bool:
        """Whether the counts are of what was stored, and still stands."""
        return self.status in (ImportStatus.IMPORTING, ImportStatus.COMPLETED, ImportStatus.FAILED)

    @property
    def can_be_undone(self) -> bool:
        return self.has_taken and not self.is_busy and self.added + self.grown + self.known > 0


class Chunk(models.Model):
    """Part of an upload, until its import ends. It is in the database because a worker may be on another machine."""

    owner = models.ForeignKey(Import, models.CASCADE, related_name="chunks")
    data = models.BinaryField()


class Line(models.Model):
    """What became of a line of the file, or of the conversation that starts there, and how to take that back."""

    owner = models.ForeignKey(Import, models.CASCADE, related_name="lines", db_index=False)
    line = models.PositiveIntegerField()
    part = models.CharField(max_length=200, blank=True)
    outcome = models.CharField(max_length=7, choices=LineOutcome)
    reason = models.TextField(null=True)
    conversation = models.ForeignKey(Conversation, models.SET_NULL, null=True, related_name="+")
    messages = models.PositiveIntegerField(default=0)  # How many it added.
    # The conversation's `next_position`, as it left it. If it changed nothing, how many messages the file held.
    end_position = models.PositiveIntegerField(default=0)
    before = models.JSONField(null=True)  # The fields that it changed in a conversation that was already there.

    class Meta:
        indexes = [models.Index(fields=["owner", "part", "line", "id"])]
