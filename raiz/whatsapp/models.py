from datetime import datetime, timedelta

from django.db import models
from django.utils import timezone

from raiz.agents.models import Agent
from raiz.common.models import Resource
from raiz.conversations.models import Conversation, Message, Role
from raiz.workspaces.encryption import EncryptedField
from raiz.workspaces.models import Workspace

WINDOW = timedelta(hours=24)  # How long after a contact's message WhatsApp carries free text to them.


class Channel(Resource):
    """A business's number. Disconnecting it wipes its tokens, and keeps the record of what it delivered."""

    prefix = "chn"

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="channels")
    agent = models.ForeignKey(Agent, models.CASCADE, related_name="channels")
    phone_number_id = models.CharField(max_length=30)
    business_account_id = models.CharField(max_length=30)
    display_number = models.CharField(max_length=50)
    display_name = models.CharField(max_length=200)
    access_token = EncryptedField()
    app_secret = EncryptedField()
    verify_token = EncryptedField()
    is_connected = models.BooleanField(default=True)
    agent_answers = models.BooleanField(default=True)
    holding_message = models.TextField(blank=True)  # Sent when the agent cannot answer. Empty for Raíz's own words.

    verified_at = models.DateTimeField(null=True)
    last_webhook_at = models.DateTimeField(null=True)
    bad_signature_at = models.DateTimeField(null=True)
    problem = models.CharField(max_length=30, blank=True)  # A code of raiz.whatsapp.codes.
    turn_problem = models.CharField(max_length=30, blank=True)  # Why the agent's latest turn failed, if it did.
    history_progress = models.PositiveSmallIntegerField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["phone_number_id"], condition=models.Q(is_connected=True), name="one_channel_per_number"
            )
        ]

    @property
    def awaits_webhook(self) -> bool:
        return self.last_webhook_at is None


class Receipt(models.Model):
    """That a message was received. It outlives an erasure, so that a repeated webhook cannot bring the text back."""

    digest = models.CharField(primary_key=True, max_length=64)  # WhatsApp's ids encode the contact's number.
    created_at = models.DateTimeField(default=timezone.now, db_index=True)


class EventKind(models.TextChoices):
    MESSAGE = "message"
    EDIT = "edit"
    REVOKE = "revoke"
    IDENTITY = "identity"
    STATUS = "status"
    PROBLEM = "problem"
    HISTORY = "history"
    HISTORY_MEDIA = "history_media"
    HISTORY_PROGRESS = "history_progress"


class Event(models.Model):
    """One thing that a webhook said. It is deleted by the transaction that acts on it."""

    channel = models.ForeignKey(Channel, models.CASCADE, related_name="events")
    kind = models.CharField(max_length=20, choices=EventKind)
    role = models.CharField(max_length=7, choices=Role, default=Role.CONTACT)
    phone = models.CharField(max_length=40, blank=True)
    user_id = models.CharField(max_length=200, blank=True)
    name = models.CharField(max_length=200, blank=True)
    wamid = models.CharField(max_length=200, blank=True)
    about = models.CharField(max_length=200, blank=True)  # The id of the message that it changes or reports on.
    text = models.TextField(blank=True)
    wants_answer = models.BooleanField(default=False)
    facts = models.JSONField(default=dict)
    sent_at = models.DateTimeField(default=timezone.now)
    created_at = models.DateTimeField(default=timezone.now)
    due_at = models.DateTimeField(default=timezone.now)
    failures = models.PositiveIntegerField(default=0)

    class Meta:
        indexes = [models.Index(fields=["kind", "due_at"]), models.Index(fields=["phone", "user_id"])]

    def as_message(self) -> Message:
        return Message(role=self.role, text=self.text, external_id=self.wamid, sent_at=self.sent_at)


class HeldBy(models.TextChoices):
    """Why the team has a conversation that neither the agent nor a person chose to hand over."""

    FAULT = "fault"
    SWITCH = "switch"  # The agent was switched off for the number.


class Thread(models.Model):
    """A conversation's WhatsApp side. It and its deliveries are written only under the conversation's lock."""

    conversation = models.OneToOneField(Conversation, models.CASCADE, primary_key=True, related_name="whatsapp")
    channel = models.ForeignKey(Channel, models.CASCADE, related_name="threads")
    phone = models.CharField(max_length=40, blank=True, db_index=True)
    user_id = models.CharField(max_length=200, blank=True, db_index=True)
    is_history = models.BooleanField(default=False)
    contact_wrote_at = models.DateTimeField(null=True)  # The contact's latest message, in this conversation or another.
    asked_at = models.DateTimeField(null=True)  # When the first message arrived that nobody has begun to answer.
    answer_at = models.DateTimeField(null=True, db_index=True)  # When the agent is to take its turn.
    held_by = models.CharField(max_length=6, choices=HeldBy, blank=True)

    @property
    def window_ends_at(self) -> datetime | None:
        return self.contact_wrote_at + WINDOW if self.contact_wrote_at else None

    @property
    def is_window_open(self) -> bool:
        return self.window_ends_at is not None and timezone.now() < self.window_ends_at


class VoiceNote(models.Model):
    """A contact's audio that is yet to be transcribed. The agent's turn waits for it."""

    message = models.OneToOneField(Message, models.CASCADE, primary_key=True, related_name="+")
    thread = models.ForeignKey(Thread, models.CASCADE, related_name="voice_notes")
    media_id = models.CharField(max_length=200)
    due_at = models.DateTimeField(default=timezone.now)
    attempts = models.PositiveSmallIntegerField(default=0)


class State(models.TextChoices):
    QUEUED = "queued"
    SENDING = "sending"  # Stored before the request leaves, so that no crash can make it leave twice.
    SENT = "sent"
    DELIVERED = "delivered"
    READ = "read"
    FAILED = "failed"
    UNCONFIRMED = "unconfirmed"  # The request may or may not have reached WhatsApp.
    WITHHELD = "withheld"  # The team took over before the agent's reply left.


PENDING = (State.QUEUED, State.SENDING)
STOPPED = (State.FAILED, State.UNCONFIRMED, State.WITHHELD)
PROGRESS = (State.SENT, State.DELIVERED, State.READ)


class Delivery(Resource):
    """One bubble of a message on its way to the contact. It holds no text of its own."""

    prefix = "dlv"

    thread = models.ForeignKey(Thread, models.CASCADE, related_name="deliveries")
    message = models.ForeignKey(Message, models.CASCADE, related_name="deliveries")
    part = models.PositiveSmallIntegerField()
    is_answer = models.BooleanField(default=True)  # A hand-over line or a holding message is none.
    state = models.CharField(max_length=11, choices=State, default=State.QUEUED)
    due_at = models.DateTimeField(default=timezone.now)  # When to send it, or to stop waiting for the outcome.
    attempts = models.PositiveIntegerField(default=0)
    retries = models.PositiveSmallIntegerField(default=0)  # Automatic ones, since a person last asked for it.
    wamid = models.CharField(max_length=200, blank=True, db_index=True)
    error_code = models.CharField(max_length=30, blank=True)

    class Meta:
        ordering = ["message__position", "part"]
        indexes = [models.Index(fields=["state", "due_at"])]
        constraints = [models.UniqueConstraint(fields=["message", "part"], name="one_delivery_per_part")]

    @property
    def tracker(self) -> str:
        """Comes back in statuses, and names this attempt even if the answer to its request was lost."""
        return f"{self.id}.{self.attempts}"
