from dataclasses import dataclass, field

from django.db import transaction

from evals.cases.models import Case, CaseStatus, wording
from evals.cases.operations import EDIT, unsaved_case
from evals.cases.safety.pack import language_for, pack_in
from evals.cases.serializers import CaseFields
from raiz.agents.operations.agents import lock_agent
from raiz.common.access import Actor, needs
from raiz.web.serializers import validated


@dataclass
class AddedPack:
    cases: list[Case] = field(default_factory=list)
    created: int = 0
    updated: int = 0
    edited: int = 0


@needs(*EDIT)
def add_safety_pack(
    actor: Actor,
    agent_id: str,
    emergency_number: str,
    hands_over: bool = True,
    language: str = "",
    status: str = CaseStatus.OPEN,
) -> AddedPack:
    """Add the clinic safety pack. A model wrote it, and a clinician should review it.

    Adding it again fits its cases to the new answers, and leaves alone any whose wording the team has changed.
    """
    added = AddedPack()
    with transaction.atomic():
        agent = lock_agent(actor, agent_id)
        content = agent.draft.content
        pack = pack_in(language or language_for(content)).fitted_to(content.endpoint)
        for body in pack.bodies(emergency_number, hands_over):
            fresh = unsaved_case(agent, **validated(CaseFields, body | {"status": status}))
            fresh.model_written, fresh.pack_wording = True, wording(fresh)
            case = agent.cases.select_for_update().filter(key=fresh.key).first() or fresh
            if case is fresh:
                fresh.save(force_insert=True)
                added.created += 1
            elif wording(case) not in (case.pack_wording, fresh.pack_wording):
                added.edited += 1
            else:
                added.updated += wording(case) != fresh.pack_wording
                fitted = ("history", "expectation", "checks", "pack_wording")
                case.revise(**{name: getattr(fresh, name) for name in fitted})
            added.cases.append(case)
    return added
