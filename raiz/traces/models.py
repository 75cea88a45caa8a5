from django.db import models
from django.db.models import F
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from raiz.agents.models import Agent
from raiz.common.models import OrderedJSONField, Resource
from raiz.conversations.models import Conversation


class Fate(models.TextChoices):
    """What became of a span. Each label gives the cause, and what to do if anything is to be done."""

    USED = "used", _("Used in a conversation.")
    REPEATED = "repeated", _("It had already arrived.")
    UNRELATED = "unrelated", _("It is not a call to an agent, a model or a tool.")
    INNER = "inner", _("It ran inside a tool, so the contact never read it.")
    ERASED = "erased", _("Its conversation was deleted.")
    NO_CONVERSATION = (
        "no_conversation",
        _("It names no conversation. Set gen_ai.conversation.id or session.id on it, or on a span above it."),
    )
    NO_CONTENT = (
        "no_content",
        _(
            "It has no messages. Make the instrumentation record their content on spans. With OpenTelemetry's own, set "
            "OTEL_SEMCONV_STABILITY_OPT_IN=gen_ai_latest_experimental and "
            "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=span_only."
        ),
    )
    NO_QUESTION = (
        "no_question",
        _("The contact's message is empty in it. Give the model that message as plain text, not as a list of parts."),
    )
    OTHER_FORMAT = (
        "other_format",
        _(
            "Its messages are in an older or another format. Update the instrumentation, so that it writes "
            "gen_ai.input.messages. With OpenInference, set OPENINFERENCE_ENABLE_GENAI_SEMCONV=true."
        ),
    )
    UNREADABLE = (
        "unreadable",
        _("Its messages cannot be read. Check that no limit on the length of attributes cuts them short."),
    )
    INVALID = "invalid", _("Its ids or times are missing or impossible. Check the sender's clock.")
    TOO_LONG = "too_long", _("A message is too long, or its conversation has too many spans.")
    TOO_LATE = "too_late", _("It arrived more than two days after the rest of its conversation.")


# Nothing that a contact read is missing because of these, so they are not reported to the sender.
HARMLESS = {Fate.USED, Fate.REPEATED, Fate.UNRELATED, Fate.INNER}


class Tally(models.Model):
    """How many of an agent's spans met one fate."""

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="+", db_index=False)
    fate = models.CharField(max_length=20, choices=Fate)
    count = models.BigIntegerField(default=0)
    last_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["agent", "fate"], name="one_tally_per_fate")]

    @classmethod
    def lock(cls, agent_id: str) -> None:
        """One transaction at a time works on an agent's spans."""
        cls.objects.select_for_update().get_or_create(agent_id=agent_id, fate=Fate.USED)

    @classmethod
    def add(cls, agent_id: str, fate: str, count: int) -> None:
        if not cls.objects.filter(agent_id=agent_id, fate=fate).update(
            count=F("count") + count, last_at=timezone.now()
        ):
            cls.objects.create(agent_id=agent_id, fate=fate, count=count)


class Stretch(Resource):
    """The spans of one conversation id that no long silence parts, and the conversation that they make.

    It outlives an erased conversation, without any text, so that later spans don't bring that history back.
    """

    prefix = "str"

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="+", db_index=False)
    digest = models.CharField(max_length=32)  # Of the sender's conversation id, which may be a phone number.
    conversation = models.OneToOneField(Conversation, models.SET_NULL, null=True, related_name="stretch")
    first_at = models.DateTimeField()
    last_at = models.DateTimeField()
    span_count = models.PositiveIntegerField(default=0)
    hides_calls = models.BooleanField(default=False)  # Some turn has no span for the model, so it may have made more.
    heard_at = models.DateTimeField(null=True)  # When a span last arrived. None once its spans have been deleted.
    erased_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["agent", "digest"]), models.Index(fields=["heard_at"])]


class Span(models.Model):
    """What is kept of a span while more of its trace or conversation may come."""

    id = models.CharField(primary_key=True, max_length=80)
    agent = models.ForeignKey(Agent, models.CASCADE, related_name="+", db_index=False)
    trace_id = models.CharField(max_length=32)
    span_id = models.CharField(max_length=16)
    parent_id = models.CharField(max_length=16)  # Empty for a trace's root.
    kind = models.CharField(max_length=5)  # agent, model, tool, or empty
    key = models.CharField(max_length=200)  # The conversation id that it names or inherits, if any.
    digest = models.CharField(max_length=32)
    step = OrderedJSONField(null=True)  # None when it cannot be used.
    history = models.TextField(default="")
    run_id = models.CharField(max_length=16)  # The outermost agent span that it is part of, if any.
    stretch = models.ForeignKey(Stretch, models.CASCADE, null=True, related_name="spans", db_index=False)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["agent", "trace_id"]), models.Index(fields=["stretch", "created_at"])]

    @staticmethod
    def id_of(agent_id: str, trace_id: str, span_id: str) -> str:
        return f"{agent_id}:{trace_id}:{span_id}"
