"""The only way that live content changes."""

from django.conf import settings
from django.utils.module_loading import import_string
from django.utils.translation import gettext_lazy as _

from raiz.agents.models import Agent, Draft
from raiz.agents.problems import answers_on_a_number, require_real_tools, require_valid_flow
from raiz.common.access import Actor
from raiz.common.errors import DomainError
from raiz.runtime.content import Content

GATE_ADVICE = {
    "missing_run": _("This agent only publishes tested changes. Replay its cases on this change, and cite that run."),
    "unknown_run": _("This agent has no such replay run. Cite one of its own."),
    "not_completed": _("That run has not completed. Wait for it, or start another."),
    "different_content": _("That run tested other content, or another model. Replay the cases on this change."),
    "not_all_passed": _("Some cases did not pass in that run. Mend the change, and replay them."),
    "incomplete_coverage": _("Some kept cases have not passed on this change as they read now. Replay those."),
}


class GateUnmet(DomainError):
    code = "EVAL_GATE_UNMET"


def go_live(actor: Actor, agent: Agent, content: Content, run_id: str | None) -> bool:
    """Return whether anything changed. The caller holds the agent's lock, with its settings as they were, to save."""
    if content.sha256 == agent.live.stored.sha256:
        return False
    require_valid_flow(content)
    if answers_on_a_number(agent):
        require_real_tools(content)
    reason = import_string(settings.RAIZ_GATE)(agent, content, run_id)
    if reason and agent.settings["evalGate"]:
        raise GateUnmet(GATE_ADVICE[reason], reason=reason)
    agent.live = agent.versions.create(
        number=agent.live.number + 1,
        stored=agent.store(content),
        eval_run_id=None if reason else run_id,
        created_by=actor.name,
    )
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
