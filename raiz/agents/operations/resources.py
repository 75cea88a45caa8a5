"""An agent's skills, tools and documents, edited in the draft one at a time."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

from django.conf import settings
from django.core.files import File
from django.db import transaction
from django.utils.translation import gettext as _

from raiz.agents.content_input import DocumentInput, PartInput, SkillInput, ToolInput
from raiz.agents.documents import document_in
from raiz.agents.models import Agent, DraftEdit
from raiz.agents.operations.agents import find_agent, lock_agent
from raiz.agents.operations.drafts import DraftConflict, write_draft
from raiz.common import json
from raiz.common.access import Actor, Scope, needs
from raiz.common.errors import InvalidInput, InvalidState, TooLarge, VersionConflict
from raiz.runtime.content import Content, Document, Rule, Skill, Tool

Resource = Skill | Tool | Document


@dataclass(frozen=True)
class ResourceKind:
    field: str  # Its list's name in the API.
    attribute: str
    shape: type[PartInput]

    @property
    def most(self) -> int:
        return Rule.of(Content.model_fields[self.attribute]).most

    def of(self, content: Content) -> list[Resource]:
        return list(getattr(content, self.attribute))


KINDS = {
    "skills": ResourceKind("skills", "skills", SkillInput),
    "tools": ResourceKind("integrationSkills", "integration_skills", ToolInput),
    "documents": ResourceKind("knowledge", "knowledge", DocumentInput),
}


def mark_of(resource: Resource) -> str:
    """Names one state of a resource, as NAME-CONTENT: the first half still finds it after someone edits it."""
    name = _name(resource)
    return "-".join(hashlib.sha256(text.encode()).hexdigest()[:12] for text in (name, resource.model_dump_json()))


@needs(Scope.READ_AGENTS)
def get_resource(actor: Actor, agent_id: str, kind: ResourceKind, mark: str) -> Resource:
    resources = kind.of(find_agent(actor, agent_id).draft.content)
    position = _position(resources, mark, or_edited=True)
    if position is None:
        raise InvalidState(_("Someone else removed or renamed this."))
    return resources[position]


@needs(Scope.WRITE_AGENTS)
def read_document(actor: Actor, file: "File[bytes]") -> Document:
    """Nothing is stored: the editor reads the text over, and then saves it."""
    return document_in(file)


@needs(Scope.WRITE_AGENTS)
def save_resource(
    actor: Actor, agent_id: str, kind: ResourceKind, resource: Resource, mark: str = "", *, overwrite: bool = False
) -> None:
    """Add one, or replace the one with this mark. If that has changed since, only `overwrite` saves it."""
    with transaction.atomic():
        agent = lock_agent(actor, agent_id)
        resources = kind.of(agent.draft.content)
        position = _position(resources, mark, or_edited=overwrite)
        if position is None and mark and not overwrite:
            raise VersionConflict(_("Someone else changed or removed this while you were editing it."))
        position = len(resources) if position is None else position
        resources[position : position + 1] = [resource]
        if isinstance(resource, Tool) and [_name(other) for other in resources].count(resource.name) > 1:
            raise InvalidInput.of("name", _("Another tool has this name. Choose a different one."))
        write_resources(actor, agent, kind, resources, overwrite=overwrite)


@needs(Scope.WRITE_AGENTS)
def remove_resource(actor: Actor, agent_id: str, kind: ResourceKind, mark: str) -> None:
    with transaction.atomic():
        agent = lock_agent(actor, agent_id)
        resources = kind.of(agent.draft.content)
        position = _position(resources, mark, or_edited=False)
        if position is None:
            raise VersionConflict(_("Someone else changed or removed this. Open it again before you remove it."))
        del resources[position]
        write_resources(actor, agent, kind, resources)


def write_resources(
    actor: Actor, agent: Agent, kind: ResourceKind, resources: Sequence[Resource], *, overwrite: bool = False
) -> None:
    """Make these the draft's list. The caller holds the agent's lock."""
    if kind.field in agent.draft.conflicts:  # Saving would settle it unseen.
        raise DraftConflict(
            _("This list also changed in the live agent. First choose, on the canvas, which one stays.")
        )
    if len(resources) > kind.most:
        raise InvalidState(_("An agent can have up to %(most)s of these. Remove one first.") % {"most": kind.most})
    listed = [resource.model_dump() for resource in resources]
    if len(json.dumps(listed).encode()) > settings.DATA_UPLOAD_MAX_MEMORY_SIZE:
        message = _("Together, these would pass %(size)s MB. Shorten or remove one.")
        raise TooLarge(message % {"size": settings.DATA_UPLOAD_MAX_MEMORY_SIZE // 2**20})
    write_draft(actor, agent, {kind.field: listed}, DraftEdit.Action.OVERWROTE if overwrite else DraftEdit.Action.SAVED)


def _position(resources: list[Resource], mark: str, *, or_edited: bool) -> int | None:
    marks = [mark_of(resource) for resource in resources]
    if mark in marks:
        return marks.index(mark)
    names = [one.partition("-")[0] for one in marks]
    name = mark.partition("-")[0]
    return names.index(name) if or_edited and names.count(name) == 1 else None


def _name(resource: Resource) -> str:
    return resource.title if isinstance(resource, Document) else resource.name
