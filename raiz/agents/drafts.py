from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from pydantic.alias_generators import to_camel

from raiz.agents.models import Agent, Draft
from raiz.agents.operations import content_fields, find_agent, lock_agent
from raiz.agents.publishing import go_live, keep_differences
from raiz.agents.serializers import DraftChanges, PublishInput
from raiz.common.access import Actor, Scope, needs
from raiz.common.errors import DomainError, expect_version
from raiz.common.lookups import found
from raiz.web.serializers import validated


class DraftConflict(DomainError):
    code = "DRAFT_CONFLICT"


@needs(Scope.READ_AGENTS)
def get_draft(actor: Actor, agent_id: str) -> Draft:
    return find_agent(actor, agent_id).draft


@needs(Scope.WRITE_AGENTS)
def update_draft(actor: Actor, agent_id: str, data: object) -> Draft:
    """Saving a field also settles its conflict with live: `expectedAgentVersion` keeps that from going unseen.

    An invalid flow can be saved.
    """
    fields = validated(DraftChanges, data)
    saved = {to_camel(name): value for name, value in content_fields(fields).items()}
    with transaction.atomic():
        agent = lock_agent(actor, agent_id)
        draft, live = agent.draft, agent.content.fields()
        expect_version(draft.version, fields.get("expected_version"))
        expect_version(agent.version, fields.get("expected_agent_version"))
        keep_differences(draft, draft.candidate | saved, draft.edited_from | {name: live[name] for name in saved})
    return draft


@needs(Scope.WRITE_AGENTS)
def discard_draft(actor: Actor, agent_id: str) -> None:
    with transaction.atomic():
        keep_differences(lock_agent(actor, agent_id).draft, {}, {})


@needs(Scope.WRITE_AGENTS)
def restore_version(actor: Actor, agent_id: str, version_id: str) -> Draft:
    """Make the draft equal to a past version. It goes live only by being published."""
    with transaction.atomic():
        agent = lock_agent(actor, agent_id)
        version = found(agent.versions.all(), version_id)
        keep_differences(agent.draft, version.stored.content.fields(), agent.content.fields())
    return agent.draft


@needs(Scope.WRITE_AGENTS)
def publish_draft(actor: Actor, agent_id: str, data: object) -> Agent:
    fields = validated(PublishInput, data)
    with transaction.atomic():
        agent = lock_agent(actor, agent_id)
        expect_version(agent.version, fields.get("expected_version"))
        expect_version(agent.draft.version, fields.get("expected_draft_version"))
        if conflicts := agent.draft.conflicts:
            message = _("The live agent changed since the draft edited: %(fields)s. Save them again, or discard them.")
            raise DraftConflict(message % {"fields": ", ".join(conflicts)}, conflicts=conflicts)
        if go_live(actor, agent, agent.draft.content, fields.get("eval_run_id")):
            agent.version += 1
            agent.updated_at = timezone.now()
            agent.save()
    return agent
