from functools import cached_property

from django.db import models
from django.utils import timezone

from raiz.common.json import Json
from raiz.common.models import OrderedJSONField, Resource
from raiz.runtime.content import Content
from raiz.workspaces.models import User, Workspace

DEFAULT_SETTINGS = {"evalGate": False, "evalGateStrict": False}


class Agent(Resource):
    prefix = "agt"

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="agents")
    name = models.CharField(max_length=200)
    version = models.PositiveIntegerField(default=1)
    live = models.ForeignKey("AgentVersion", models.DO_NOTHING, related_name="+")
    chosen_settings = models.JSONField(default=dict)
    layout = models.JSONField(default=dict)
    updated_at = models.DateTimeField(default=timezone.now)

    @property
    def content(self) -> Content:
        return self.live.stored.content

    @property
    def settings(self) -> Json:
        return {**DEFAULT_SETTINGS, **self.chosen_settings}

    def store(self, content: Content) -> "StoredContent":
        return self.contents.get_or_create(sha256=content.sha256, defaults={"fields": content.fields()})[0]


class StoredContent(models.Model):
    """Content, stored once under its hash. Versions and runs point to it."""

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="contents")
    sha256 = models.CharField(max_length=64)
    fields = OrderedJSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["agent", "sha256"], name="content_stored_once")]

    @cached_property
    def content(self) -> Content:
        return Content.model_validate(self.fields)


class AgentVersion(Resource):
    prefix = "agv"

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    stored = models.ForeignKey(StoredContent, models.CASCADE, related_name="+")
    eval_run_id = models.CharField(max_length=30, null=True, db_index=True)
    created_by = models.CharField(max_length=200)


class SettingChange(Resource):
    """Who switched the gate, and when."""

    prefix = "chg"

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="setting_changes")
    setting = models.CharField(max_length=40)
    value = models.JSONField()
    created_by = models.CharField(max_length=200)


class Draft(models.Model):
    agent = models.OneToOneField(Agent, models.CASCADE, primary_key=True, related_name="draft")
    version = models.PositiveIntegerField(default=1)
    candidate = OrderedJSONField(default=dict)  # Only the fields that differ from live.
    edited_from = OrderedJSONField(default=dict)  # What each of them was, live, when it was saved.

    @property
    def content(self) -> Content:
        return self.agent.content.replacing(self.candidate)

    @property
    def conflicts(self) -> list[str]:
        live = self.agent.content
        return list(live.replacing(self.edited_from).differences_from(live))


class DraftEdit(Resource):
    """One entry of the draft's history: what somebody's change replaced, so that it can be brought back."""

    class Action(models.TextChoices):
        TYPED = "typed"  # Saved by an open canvas. Many of these in a row share one entry.
        SAVED = "saved"
        OVERWROTE = "overwrote"  # Chosen over somebody else's change to the same thing.
        DISCARDED = "discarded"
        RESTORED = "restored"
        BROUGHT_BACK = "brought_back"

    prefix = "ded"

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="draft_edits")
    number = models.PositiveIntegerField()  # The draft's version after it, which orders the history.
    action = models.CharField(max_length=20, choices=Action)
    created_by = models.CharField(max_length=200)
    user = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    titles = OrderedJSONField()  # What a person calls each piece that changed, by the piece's key.
    replaced = OrderedJSONField()  # Each of those pieces as it was, or null for one that this change added.
    size = models.PositiveIntegerField()  # Of `replaced`, in bytes.


class OpenCanvas(models.Model):
    """A browser tab that shows an agent's canvas."""

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="open_canvases")
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    tab = models.CharField(max_length=40)
    seen_at = models.DateTimeField(default=timezone.now)
    last_save = models.PositiveIntegerField(default=0)  # Tells a tab that got no answer whether its save arrived.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["agent", "user", "tab"], name="one_row_for_each_tab")]
