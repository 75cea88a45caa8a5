"""The only way that live content changes."""

from django.conf import settings
from django.utils.module_loading import import_string

from raiz.agents.models import Agent, AgentVersion, Draft
from raiz.agents.problems import answers_on_a_number, require_fit_for_a_number, require_valid_flow
from raiz.common.access import Actor
from raiz.runtime.content import Content


def go_live(actor: Actor, agent: Agent, content: Content, run_id: str | None, override_reason: str | None) -> bool:
    """Return whether anything changed. The caller holds the agent's lock, with its settings as they were, to save."""
    if content.sha256 == agent.live.stored.sha256:
        return False
    require_valid_flow(content)
    if answers_on_a_number(agent):
        require_fit_for_a_number(content)
    version = AgentVersion(
        agent=agent,
        number=agent.live.number + 1,
        stored=agent.store(content),
        override_reason=override_reason,
        created_by=actor.name,
    )
    import_string(settings.RAIZ_GATE)(version, run_id)  # Saves the version, or refuses it.
    agent.live = version
    keep_differences(agent.draft, agent.draft.candidate, agent.draft.edited_from)
    return True


def keep_differences(draft: Draft, fields: dict[str, object], edited_from: dict[str, object]) -> None:
    """Make these the draft's fields, less those that equal live."""
    live = draft.agent.content
    candidate = live.replacing(fields).differences_from(live)
    edited_from = {name: edited_from[name] for name in candidate}
    if repr((candidate, edited_from)) != repr((draft.candidate, draft.edited_from)):  # `==` takes true for 1.
        draft.candidate, draft.edited_from = candidate, edited_from
        draft.version += 1
        draft.save()
