from typing import Unpack

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from raiz.agents import history
from raiz.agents.history import Action
from raiz.agents.models import Agent, Draft, DraftEdit
from raiz.agents.operations.agents import ContentFields, content_fields, find_agent, lock_agent
from raiz.agents.publishing import go_live, keep_differences
from raiz.common.access import Actor, Scope, needs
from raiz.common.errors import DomainError, expect_version
from raiz.common.json import Json
from raiz.common.lookups import found
from raiz.web.paging import Page, Paging, paged


class DraftConflict(DomainError):
    code = "DRAFT_CONFLICT"


@needs(Scope.READ_AGENTS)
def get_draft(actor: Actor, agent_id: str) -> Draft:
    return find_agent(actor, agent_id).draft


@needs(Scope.WRITE_AGENTS)
def update_draft(
    actor: Actor,
    agent_id: str,
    *,
    expected_version: int | None = None,
    expected_agent_version: int | None = None,
    **fields: Unpack[ContentFields],
) -> Draft:
    """Saving a field also settles its conflict with live: `expectedAgentVersion` keeps that from going unseen.

    An invalid flow can be saved.
    """
    with transaction.atomic():
        agent = lock_agent(actor, agent_id)
        expect_version(agent.draft.version, expected_version)
        expect_version(agent.version, expected_agent_version)
        write_draft(actor, agent, content_fields(fields))
    return agent.draft


@needs(Scope.WRITE_AGENTS)
def discard_draft(actor: Actor, agent_id: str) -> None:
    """What is discarded stays in the draft's history."""
    with transaction.atomic():
        agent = lock_agent(actor, agent_id)
        write_draft(actor, agent, agent.content.fields(), Action.DISCARDED)


@needs(Scope.WRITE_AGENTS)
def restore_version(actor: Actor, agent_id: str, version_id: str, *, expected_version: int | None = None) -> Draft:
    """Make the draft equal to a past version. It goes live only by being published.

    What the draft held stays in its history.
    """
    with transaction.atomic():
        agent = lock_agent(actor, agent_id)
        version = found(agent.versions.all(), version_id)
        expect_version(agent.draft.version, expected_version)
        write_draft(actor, agent, version.stored.content.fields(), Action.RESTORED)
    return agent.draft


@needs(Scope.READ_AGENTS)
def list_draft_edits(actor: Actor, agent_id: str, **paging: Unpack[Paging]) -> Page[DraftEdit]:
    """The draft's history, newest first."""
    edits = find_agent(actor, agent_id).draft_edits.defer("replaced")
    return paged(edits, paging, ("-number",))


@needs(Scope.READ_AGENTS)
def get_draft_edit(actor: Actor, agent_id: str, edit_id: str) -> DraftEdit:
    return found(find_agent(actor, agent_id).draft_edits.all(), edit_id)


@needs(Scope.WRITE_AGENTS)
def bring_back(actor: Actor, agent_id: str, edit_id: str, *, expected_version: int | None = None) -> Draft:
    """Put back what one entry of the history replaced, and take out what it added. The rest of the draft stays."""
    with transaction.atomic():
        agent = lock_agent(actor, agent_id)
        edit, content = found(agent.draft_edits.all(), edit_id), agent.draft.content
        expect_version(agent.draft.version, expected_version)
        fields = history.brought_back(content, edit).differences_from(content)
        write_draft(actor, agent, fields, Action.BROUGHT_BACK, settles_conflicts=False)
    return agent.draft


def write_draft(
    actor: Actor, agent: Agent, fields: Json, action: Action = Action.SAVED, *, settles_conflicts: bool = True
) -> None:
    """Set these fields, named as in the API, and keep what they replace in the history. The caller holds the lock."""
    draft, live = agent.draft, agent.content.fields()
    before, now_live = draft.content, {name: live[name] for name in fields}
    edited_from = draft.edited_from | now_live if settles_conflicts else now_live | draft.edited_from
    keep_differences(draft, draft.candidate | fields, edited_from)
    history.record(actor, agent, before, draft.content, action)


@needs(Scope.WRITE_AGENTS)
def publish_draft(
    actor: Actor,
    agent_id: str,
    *,
    expected_version: int | None = None,
    expected_draft_version: int | None = None,
    eval_run_id: str | None = None,
    override_reason: str | None = None,
) -> Agent:
    with transaction.atomic():
        agent = lock_agent(actor, agent_id)
        expect_version(agent.version, expected_version)
        expect_version(agent.draft.version, expected_draft_version)
        if conflicts := agent.draft.conflicts:
            message = _("The live agent changed since the draft edited: %(fields)s. Save them again, or discard them.")
            raise DraftConflict(message % {"fields": ", ".join(conflicts)}, conflicts=conflicts)
        if go_live(actor, agent, agent.draft.content, eval_run_id, override_reason):
            agent.version += 1
            agent.updated_at = timezone.now()
            agent.save()
    return agent
