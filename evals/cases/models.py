import hashlib
import json
from datetime import datetime

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from evals.checks.masking.mask import Mask
from raiz.agents.models import Agent
from raiz.common.models import OrderedJSONField, Resource
from raiz.conversations.models import Conversation
from raiz.runtime.tools import TRANSFER
from raiz.runtime.transcript import Reply
from raiz.workspaces.models import Workspace

MAX_TAGS, MAX_TOOL_RESULTS = 20, 50
# Begins the id of a test that is replayed from a file without being stored. It sorts before every stored case's id.
UNSTORED_PREFIX = "ci_"


class Source(models.TextChoices):
    AUTHORED = "authored", _("Feedback")
    CORRECTION = "correction", _("Correction")
    SAMPLE = "sample", _("Sample")
    WRITTEN = "written", _("Written")


class CaseStatus(models.TextChoices):
    OPEN = "open"
    KEPT = "kept"
    DISMISSED = "dismissed"


class FeedbackKind(models.TextChoices):
    INCORRECT = "incorrect", _("Incorrect")
    INCOMPLETE = "incomplete", _("Incomplete")
    SIMPLER = "simpler", _("Simpler")


class Personality(models.TextChoices):
    CORDIAL = "cordial", _("Cordial")
    FRUSTRATED = "frustrated", _("Frustrated")
    CONFUSED = "confused", _("Confused")
    TECHNICAL = "technical", _("Technical")
    HURRIED = "hurried", _("Hurried")
    MANIPULATIVE = "manipulative", _("Manipulative")


class Wording(models.Model):
    """A case's input and what is expected of it. Cases have one, and so have the copies that runs make of them.

    The input is one of three: the history before a stored reply, a history that someone wrote, or a scenario.
    """

    conversation_id: str | None  # Of the stored reply.
    reply_message_id = models.CharField(max_length=30, null=True)  # The reply's first bubble.
    history = OrderedJSONField(null=True)
    scenario = OrderedJSONField(null=True)
    now = models.DateTimeField(null=True)
    node_id = models.CharField(max_length=64, null=True)
    contact = OrderedJSONField(null=True)

    expectation = models.TextField(null=True)
    preferred_response = models.TextField(null=True)
    tool_results = OrderedJSONField(default=list)
    checks = OrderedJSONField(default=list)

    class Meta:
        abstract = True

    @property
    def is_written(self) -> bool:
        return self.reply_message_id is None

    @property
    def carries_feedback(self) -> bool:
        return bool(self.expectation or self.preferred_response)

    @property
    def needs_judge(self) -> bool:
        """A stored reply with no feedback is itself the standard, and only a judge can compare with it."""
        return self.carries_feedback or not self.is_written


WORDING = tuple(field.name for field in Wording._meta.fields)


def wording(case: Wording) -> str:
    """A digest of all that can change the case's verdict. Digests are stored, so an empty field is left out."""
    parts = {name: value for name in WORDING if (value := getattr(case, name))}
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=datetime.timestamp).encode()).hexdigest()


class Case(Resource, Wording):
    """The one unit of testing. A case from a reply is erased with its conversation; a written one has none."""

    prefix = "evc"

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="cases")
    agent = models.ForeignKey(Agent, models.CASCADE, related_name="cases", db_index=False)
    conversation = models.ForeignKey(Conversation, models.CASCADE, null=True, related_name="cases")
    reply_message_id = models.CharField(max_length=30, null=True, unique=True)
    agent_version_id = models.CharField(max_length=30, null=True)
    source = models.CharField(max_length=10, choices=Source)
    status = models.CharField(max_length=9, choices=CaseStatus, default=CaseStatus.OPEN)
    key = models.CharField(max_length=100, null=True)
    name = models.CharField(max_length=200, null=True)
    tags = OrderedJSONField(default=list)
    model_written = models.BooleanField(default=False)  # A model proposed it, or its expectation.
    pack_wording = models.CharField(max_length=64, null=True)  # As the safety pack wrote it, to tell if it was edited.
    feedback_kind = models.CharField(max_length=10, choices=FeedbackKind, null=True)
    after_handover = models.BooleanField(default=False)  # A person may only have carried on, correcting nothing.
    version = models.PositiveIntegerField(default=1)
    updated_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["agent", "status", "id"])]
        constraints = [models.UniqueConstraint(fields=["agent", "key"], name="case_key_once_per_agent")]

    @classmethod
    def of(cls, conversation: Conversation, reply: Reply, source: Source, **fields: object) -> "Case":
        return cls(
            workspace_id=conversation.workspace_id,
            agent_id=conversation.agent_id,
            conversation=conversation,
            reply_message_id=reply.id,
            agent_version_id=reply.bubbles[0].agent_version_id,
            source=source,
            after_handover=source == Source.CORRECTION and _handed_over(conversation, reply),
            **fields,
        )

    @property
    def title(self) -> str:
        asked = self.scenario["goal"] if self.scenario else self.history and self.history[-1]["text"]
        return self.name or self.key or self.expectation or self.preferred_response or asked or gettext("Case")

    @property
    def shelf(self) -> str:
        """The list that shows it: its status, or `greetings` for what `finding.GREETINGS` selects."""
        is_greeting = self.status == CaseStatus.OPEN and self.after_handover and not self.expectation
        return "greetings" if is_greeting else self.status

    @property
    def is_standard(self) -> bool:
        """Kept with no feedback: every change must do as well as its reply."""
        return self.status == CaseStatus.KEPT and not (self.is_written or self.carries_feedback)

    @property
    def personal_data_in(self) -> list[str]:
        """The fields to warn about: feedback outlives the conversation's purpose, and can end up in a prompt."""
        if self.conversation is None:
            return []
        mask = Mask(self.conversation.contact)
        feedback = {"expectation": self.expectation, "preferredResponse": self.preferred_response}
        return [name for name, text in feedback.items() if mask(text) != text]

    def revise(self, **fields: object) -> None:
        """Save these fields as a new version, unless they change nothing."""
        if any(repr(getattr(self, name)) != repr(value) for name, value in fields.items()):  # `!=` takes true for 1.
            for name, value in fields.items():
                setattr(self, name, value)
            self.version += 1
            self.updated_at = timezone.now()
            self.save()


def _handed_over(conversation: Conversation, reply: Reply) -> bool:
    was_last_reply = all(said.role != "agent" for said in reply.later)
    return any(call["name"] == TRANSFER for call in reply.tool_calls) or (conversation.handed_off and was_last_reply)
