from collections.abc import Mapping
from dataclasses import fields as fields_of
from datetime import datetime
from typing import Any

from django.db import models
from django.db.models.functions import Coalesce
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from raiz.agents.models import Agent, AgentVersion
from raiz.common.models import OrderedJSONField, Resource
from raiz.runtime.transcript import Said
from raiz.workspaces.models import Workspace


class Origin(models.TextChoices):
    LIVE = "live"
    SIMULATED = "simulated"
    PLAYGROUND = "playground"


ORIGIN_LABELS: dict[str, StrOrPromise] = {
    Origin.LIVE: _("Real traffic"),
    Origin.SIMULATED: _("Simulations"),
    Origin.PLAYGROUND: _("Test chat"),
}


class ConversationStatus(models.TextChoices):
    OPEN = "open"
    CLOSED = "closed"


class CloseReason(models.TextChoices):
    RESOLVED = "resolved", _("Resolved")
    ABANDONED = "abandoned", _("Abandoned")
    HANDOFF = "handoff", _("Handed over")
    ERROR = "error", _("Error")
    UNKNOWN = "unknown", _("Unknown")


class Role(models.TextChoices):
    CONTACT = "contact"
    AGENT = "agent"
    TEAM = "team"


class MessageStatus(models.TextChoices):
    COMPLETED = "completed"
    FAILED = "failed"


# The messages that both sides have read: not a turn that failed, nor what never reached the contact.
HEARD = models.Q(status=MessageStatus.COMPLETED, undelivered=False)
LAST_ACTIVITY = Coalesce("last_message_at", "created_at")


class Conversation(Resource):
    prefix = "cnv"

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="conversations", db_index=False)
    agent = models.ForeignKey(Agent, models.CASCADE, related_name="conversations", db_index=False)
    origin = models.CharField(max_length=10, choices=Origin, default=Origin.LIVE)
    external_id = models.CharField(max_length=200, null=True)
    channel = models.CharField(max_length=50, default="whatsapp")
    contact = models.JSONField(default=dict)
    metadata = OrderedJSONField(default=dict)
    status = models.CharField(max_length=6, choices=ConversationStatus, default=ConversationStatus.OPEN)
    close_reason = models.CharField(max_length=10, choices=CloseReason, null=True)
    close_label = models.CharField(max_length=200, null=True)
    closed_at = models.DateTimeField(null=True)
    escalated = models.BooleanField(default=False)
    handed_off = models.BooleanField(default=False)
    updated_at = models.DateTimeField(default=timezone.now)

    # Set while the contact waits for a person. `raiz.conversations.waiting` has the rules.
    waiting_since = models.DateTimeField(null=True)
    remind_at = models.DateTimeField(null=True)  # When to mail the team about this wait, until that is done.

    # Kept in step with the messages, so that lists and draws never read those.
    message_count = models.PositiveIntegerField(default=0)
    last_message_at = models.DateTimeField(null=True)
    preview = models.CharField(max_length=140, blank=True)
    has_reply = models.BooleanField(default=False)

    # A turn reserves its reply's position as it begins, so messages that arrive meanwhile come after it.
    next_position = models.PositiveIntegerField(default=0)
    turn_position = models.PositiveIntegerField(null=True)
    turn_deadline = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["external_id", "agent"], name="one_conversation_per_external_id")
        ]
        indexes = [
            # A list's filters, each before the order, so that a rare value is found without reading the others.
            *(
                models.Index(fields=[owner, "origin", *narrowed, "id"])
                for owner in ("workspace", "agent")
                for narrowed in ([], ["status"], ["close_reason"])
            ),
            # SQLite cannot seek on a bare boolean, so `has_reply` comes after the range.
            models.Index(
                fields=["agent", "origin", "status", "closed_at", "has_reply", "id"], name="conversation_draw"
            ),
            models.Index(fields=["status", "updated_at"]),
            models.Index(fields=["turn_deadline"]),
            models.Index("agent", "origin", LAST_ACTIVITY, "id", name="conversation_inbox"),
            models.Index("agent", "origin", "status", LAST_ACTIVITY, "id", name="conversation_inbox_by_status"),
            models.Index(
                fields=["workspace", "waiting_since"],
                condition=models.Q(waiting_since__isnull=False),
                name="conversation_waiting",
            ),
            models.Index(fields=["remind_at"], condition=models.Q(remind_at__isnull=False), name="conversation_remind"),
        ]

    @property
    def is_open(self) -> bool:
        return self.status == ConversationStatus.OPEN

    @property
    def title(self) -> str:
        return self.contact.get("name") or self.contact.get("phone") or self.external_id or str(_("Unnamed contact"))

    @property
    def origin_label(self) -> StrOrPromise:
        return ORIGIN_LABELS[self.origin]

    @property
    def revision(self) -> str:
        """Changes whenever its chat has something new to show."""
        return f"{self.message_count}-{self.status}-{self.escalated}-{self.handed_off}-{bool(self.waiting_since)}"

    def transcript(self) -> list[Said]:
        return [message.as_said() for message in self.messages.all()]

    def close(self, reason: str, label: str | None, at: datetime | None) -> None:
        self.status, self.close_reason, self.close_label, self.closed_at = ConversationStatus.CLOSED, reason, label, at
        self.waiting_since = self.remind_at = None

    def reopen(self) -> None:
        self.status, self.close_reason, self.close_label, self.closed_at = ConversationStatus.OPEN, None, None, None


class Message(Resource):
    prefix = "msg"

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="messages", db_index=False)
    position = models.PositiveIntegerField()
    external_id = models.CharField(max_length=200, null=True)
    role = models.CharField(max_length=7, choices=Role)
    text = models.TextField(blank=True)
    sent_at = models.DateTimeField(null=True)
    status = models.CharField(max_length=9, choices=MessageStatus, default=MessageStatus.COMPLETED)
    error_code = models.CharField(max_length=30, null=True)
    undelivered = models.BooleanField(default=False)  # It was withheld, or WhatsApp did not confirm all of it.
    author = models.CharField(max_length=200, null=True)  # Of a team message: the member's or the API key's name.
    tool_calls = OrderedJSONField(default=list)
    latency_ms = models.PositiveIntegerField(null=True)
    node_id = models.CharField(max_length=64, null=True)
    end_node_id = models.CharField(max_length=64, null=True)
    release = models.CharField(max_length=200, null=True)  # The team's own label for what was deployed.
    # A version is only ever deleted with its agent, and so with these messages.
    agent_version = models.ForeignKey(
        AgentVersion, models.DO_NOTHING, null=True, related_name="+", db_index=False, db_constraint=False
    )

    class Meta:
        ordering = ["position"]
        constraints = [
            models.UniqueConstraint(fields=["conversation", "position"], name="one_message_per_position"),
            models.UniqueConstraint(
                fields=["external_id", "conversation"],
                condition=models.Q(external_id__isnull=False),
                name="one_message_per_external_id",
            ),
        ]

    @classmethod
    def from_said(cls, said: Said, error_code: str | None = None) -> "Message":
        fields = {name: value for name, value in vars(said).items() if name in SAID_COLUMNS and value != ""}
        status = MessageStatus.FAILED if said.failed else MessageStatus.COMPLETED
        return cls(**fields, status=status, error_code=error_code)

    def as_said(self) -> Said:
        return said_of(vars(self))


SAID_COLUMNS = [field.name for field in fields_of(Said) if field.name not in ("failed", "unreported")]


def said_of(row: Mapping[str, Any]) -> Said:
    return Said(**{column: row[column] for column in SAID_COLUMNS}, failed=row["status"] == MessageStatus.FAILED)


class SearchEntry(models.Model):
    """The words by which a conversation is found. Its own id is the integer that SQLite's index needs."""

    conversation = models.OneToOneField(Conversation, models.CASCADE, related_name="+")
    words = models.TextField()
