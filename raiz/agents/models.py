import hashlib
from collections.abc import Collection
from functools import cached_property
from typing import Any, Self

from django.db import models, transaction
from django.utils import timezone

from raiz.common.json import Json
from raiz.common.models import OrderedJSONField, Resource
from raiz.runtime.content import Content, Document
from raiz.workspaces.models import User, Workspace

DEFAULT_SETTINGS = {"evalGate": False, "evalGateStrict": True}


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
        if stored := self.contents.filter(sha256=content.sha256).first():
            return stored
        references = [StoredDocument.reference_to(document) for document in content.knowledge]
        texts = {one["sha256"]: document.text for one, document in zip(references, content.knowledge, strict=True)}
        with transaction.atomic():
            missing = texts.keys() - set(self.documents.filter(sha256__in=texts).values_list("sha256", flat=True))
            added = [StoredDocument(agent=self, sha256=sha256, text=texts[sha256]) for sha256 in sorted(missing)]
            StoredDocument.objects.bulk_create(added, ignore_conflicts=True)
            fields = content.fields() | {"knowledge": references}
            stored = self.contents.get_or_create(sha256=content.sha256, defaults={"fields": fields})[0]
        stored.content = content
        return stored


class StoredDocument(models.Model):
    """A document's text, stored once however many versions and runs have it. It goes only with its agent."""

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="documents", db_index=False)
    sha256 = models.CharField(max_length=64)
    text = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["agent", "sha256"], name="document_stored_once")]

    @staticmethod
    def reference_to(document: Document) -> Json:
        text = document.text.encode()
        return {"title": document.title, "sha256": hashlib.sha256(text).hexdigest(), "size": len(text)}

    @classmethod
    def resolve(cls, agent_id: str, references: list[Json]) -> list[Json]:
        """The documents, each with its title and text."""
        rows = cls.objects.filter(agent_id=agent_id, sha256__in=[one["sha256"] for one in references])
        texts = dict(rows.values_list("sha256", "text")) if references else {}
        return [{"title": one["title"], "text": texts[one["sha256"]]} for one in references]


class StoredContent(models.Model):
    """Content, stored once under its hash. Versions and runs point to it."""

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="contents")
    sha256 = models.CharField(max_length=64)
    fields = OrderedJSONField()  # Its `knowledge` holds references to stored documents.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["agent", "sha256"], name="content_stored_once")]

    @cached_property
    def content(self) -> Content:
        knowledge = StoredDocument.resolve(self.agent_id, self.fields.get("knowledge", []))
        return Content.model_validate(self.fields | {"knowledge": knowledge})

    @classmethod
    def from_db(cls, db: str | None, field_names: Collection[str], values: Collection[Any], **options: Any) -> Self:
        """Its documents come with it, as a run reads `content` where it cannot query. Lists defer `fields`."""
        stored = super().from_db(db, field_names, values, **options)
        if "fields" in field_names and "agent_id" in field_names and stored.fields.get("knowledge"):
            _loaded = stored.content
        return stored


class AgentVersion(Resource):
    prefix = "agv"

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    stored = models.ForeignKey(StoredContent, models.CASCADE, related_name="+")
    eval_run_id = models.CharField(max_length=30, null=True, db_index=True)
    override_reason = models.TextField(null=True)  # Why it went live without passing the gate.
    unpassed_case_ids = models.JSONField(null=True)  # Of the cases kept then. Null where that was not recorded.
    created_by = models.CharField(max_length=200)

    @property
    def is_tested(self) -> bool:
        return self.eval_run_id is not None and self.unpassed_case_ids == []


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
