from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from evals.privacy.masking import Mask
from raiz.agents.models import Agent
from raiz.common.models import OrderedJSONField, Resource
from raiz.conversations.models import Conversation
from raiz.runtime.tools import TRANSFER
from raiz.runtime.transcript import Reply
from raiz.workspaces.models import Workspace


class Source(models.TextChoices):
    AUTHORED = "authored", _("Feedback")
    CORRECTION = "correction", _("Correction")
    SAMPLE = "sample", _("Sample")


class Status(models.TextChoices):
    OPEN = "open"
    KEPT = "kept"
    DISMISSED = "dismissed"


class FeedbackKind(models.TextChoices):
    INCORRECT = "incorrect", _("Incorrect")
    INCOMPLETE = "incomplete", _("Incomplete")
    SIMPLER = "simpler", _("Simpler")


class Case(Resource):
    """One completed reply of an agent, and what the team expected instead."""

    prefix = "evc"

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="cases")
    agent = models.ForeignKey(Agent, models.CASCADE, related_name="cases", db_index=False)
    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="cases")
    reply_message_id = models.CharField(max_length=30, unique=True)  # The reply's first bubble.
    agent_version_id = models.CharField(max_length=30, null=True)
    source = models.CharField(max_length=10, choices=Source)
    status = models.CharField(max_length=9, choices=Status, default=Status.OPEN)
    feedback_kind = models.CharField(max_length=10, choices=FeedbackKind, null=True)
    expectation = models.TextField(null=True)
    preferred_response = models.TextField(null=True)
    tool_results = OrderedJSONField(default=list)
    after_handover = models.BooleanField(default=False)  # A person may only have carried on, correcting nothing.
    version = models.PositiveIntegerField(default=1)
    updated_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["agent", "status", "id"])]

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
    def carries_feedback(self) -> bool:
        return bool(self.expectation or self.preferred_response)

    @property
    def is_standard(self) -> bool:
        """Kept with no feedback: every change must do as well as its reply."""
        return self.status == Status.KEPT and not self.carries_feedback

    @property
    def personal_data_in(self) -> list[str]:
        """The fields to warn about: feedback outlives the conversation's purpose, and can end up in a prompt."""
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
