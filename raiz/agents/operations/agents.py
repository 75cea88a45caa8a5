import time
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import TypedDict, Unpack

from django.db import transaction
from django.db.models import QuerySet, prefetch_related_objects
from django.utils import timezone
from pydantic.alias_generators import to_camel

from raiz.agents.models import Agent, AgentVersion, Draft, SettingChange
from raiz.agents.problems import require_valid_flow
from raiz.agents.publishing import go_live
from raiz.common.access import Actor, Scope, needs
from raiz.common.erasure import before_erasing_agent
from raiz.common.errors import expect_version
from raiz.common.json import Json
from raiz.common.lookups import found
from raiz.runtime.content import Content, Document, Endpoint, Flow, Skill, Tool
from raiz.web.paging import DEFAULT_LIMIT, Page, Paging, paged, past_cursor

DELETED_AT_ONCE = {"runs": 10, "conversations": 500}  # Runs first, as their results point to conversations.
ROOM_FOR_OTHERS = 0.11  # Seconds. A writer that is waiting for SQLite looks again every 0.1.

PAGE_OF_KNOWLEDGE = 20 * 2**20  # Bytes.


class ContentFields(TypedDict, total=False):
    """Some of an agent's content. A part may be given as its class or as that class's fields."""

    instructions: str
    skills: Sequence[Skill | Json]
    integration_skills: Sequence[Tool | Json]
    model: str
    reasoning_effort: str | None
    knowledge: Sequence[Document | Json]
    flow: Flow | Json | None
    language: str
    timezone: str
    endpoint: Endpoint | Json | None


def agents_of(actor: Actor) -> QuerySet[Agent]:
    return Agent.objects.filter(workspace=actor.workspace).select_related("live__stored")


def find_agent(actor: Actor, agent_id: str) -> Agent:
    return found(agents_of(actor), agent_id)


def lock_agent(actor: Actor, agent_id: str) -> Agent:
    """Changes to an agent, its draft and the runs that it may cite take turns under this lock."""
    # Locked with no join, which PostgreSQL would recheck against a version that has just been replaced.
    return found(Agent.objects.filter(workspace=actor.workspace).select_for_update(no_key=True), agent_id)


def content_fields(fields: Mapping[str, object]) -> Json:
    """Those that are content, named as in the API."""
    return {to_camel(name): value for name, value in fields.items() if name in Content.model_fields}


@needs(Scope.WRITE_AGENTS)
def create_agent(
    actor: Actor,
    *,
    name: str,
    layout: Json | None = None,
    settings: dict[str, bool] | None = None,
    **fields: Unpack[ContentFields],
) -> Agent:
    content = Content.model_validate(fields)
    require_valid_flow(content)
    first = AgentVersion(number=1, created_by=actor.name)
    with transaction.atomic():
        agent = actor.workspace.agents.create(
            name=name,
            live_id=first.id,
            layout=layout or {},
            chosen_settings=settings or {},
        )
        first.agent, first.stored = agent, agent.store(content)
        first.save(force_insert=True)
        Draft.objects.create(agent=agent)
    return agent


@needs(Scope.READ_AGENTS)
def list_agents(actor: Actor, **paging: Unpack[Paging]) -> Page[Agent]:
    return paged(agents_of(actor), paging)


@needs(Scope.READ_AGENTS)
def get_agent(actor: Actor, agent_id: str) -> Agent:
    return find_agent(actor, agent_id)


@needs(Scope.WRITE_AGENTS)
def update_agent(
    actor: Actor,
    agent_id: str,
    *,
    name: str | None = None,
    layout: Json | None = None,
    settings: dict[str, bool] | None = None,
    expected_version: int | None = None,
    eval_run_id: str | None = None,
    override_reason: str | None = None,
    **fields: Unpack[ContentFields],
) -> Agent:
    """A field that is sent replaces the whole field, except `settings`, which merges. Content goes through the gate."""
    with transaction.atomic():
        agent = lock_agent(actor, agent_id)
        expect_version(agent.version, expected_version)
        # The gate comes first, so that it counts as it stood before this request.
        content = agent.content.replacing(content_fields(fields))
        published = go_live(actor, agent, content, eval_run_id, override_reason)
        switched = {setting: value for setting, value in (settings or {}).items() if agent.settings[setting] != value}
        for setting, value in switched.items():
            agent.setting_changes.create(setting=setting, value=value, created_by=actor.name)
        if published or switched or name not in (None, agent.name):
            agent.version += 1
            agent.updated_at = timezone.now()
        agent.name = name or agent.name
        agent.layout = agent.layout if layout is None else layout
        agent.chosen_settings |= switched
        agent.save()
    return agent


@needs(Scope.WRITE_AGENTS, Scope.WRITE_CONVERSATIONS)
def delete_agent(actor: Actor, agent_id: str) -> None:
    """Deletes all that is under the agent. Its runs stop."""
    for relation, size in DELETED_AT_ONCE.items():
        while _delete_a_batch(actor, agent_id, relation, size):
            time.sleep(ROOM_FOR_OTHERS)
    with transaction.atomic():
        agent = lock_agent(actor, agent_id)
        before_erasing_agent(agent)
        agent.delete()


@transaction.atomic
def _delete_a_batch(actor: Actor, agent_id: str, relation: str, size: int) -> bool:
    """All at once, they would hold SQLite's write lock for longer than a contact's reply waits for it."""
    agent = lock_agent(actor, agent_id)
    rows = getattr(agent, relation)
    batch = list(rows.order_by().values_list("pk", flat=True)[:size])
    if len(batch) < size:
        return False
    before_erasing_agent(agent)
    rows.filter(pk__in=batch).delete()
    return True


@needs(Scope.READ_AGENTS)
def list_versions(actor: Actor, agent_id: str, **paging: Unpack[Paging]) -> Page[AgentVersion]:
    """Without their content."""
    return paged(find_agent(actor, agent_id).versions.all(), paging, ("-number",))


@needs(Scope.READ_AGENTS)
def list_versions_with_content(actor: Actor, agent_id: str, **paging: Unpack[Paging]) -> Page[AgentVersion]:
    """A page ends before `limit` where its versions' documents would pass 20 MB. `nextCursor` leads to the rest."""
    versions, order = find_agent(actor, agent_id).versions, ("-number",)
    ahead = past_cursor(versions.order_by(*order), paging, order)[: paging.get("limit", DEFAULT_LIMIT)]
    references = (fields.get("knowledge", []) for fields in ahead.values_list("stored__fields", flat=True))
    totals = accumulate(sum(document["size"] for document in documents) for documents in references)
    limit = max(1, sum(total <= PAGE_OF_KNOWLEDGE for total in totals))
    page = paged(versions.all(), {**paging, "limit": limit}, order)
    prefetch_related_objects(page.rows, "stored")
    return page


@needs(Scope.READ_AGENTS)
def get_version(actor: Actor, agent_id: str, version_id: str) -> AgentVersion:
    return found(find_agent(actor, agent_id).versions.select_related("stored"), version_id)


@needs(Scope.READ_AGENTS)
def list_setting_changes(actor: Actor, agent_id: str, **paging: Unpack[Paging]) -> Page[SettingChange]:
    """Who switched the gate, and when."""
    return paged(find_agent(actor, agent_id).setting_changes.all(), paging)
