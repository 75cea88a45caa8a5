"""Turns a simulated conversation into a scenario case, so that the gate covers it from then on."""

from itertools import accumulate
from typing import Unpack

from django.utils import translation
from django.utils.translation import gettext as _

from evals.cases.models import Case
from evals.cases.operations import EDIT, CaseValues, write_case
from evals.cases.serializers import ScenarioFields
from evals.runs.evaluations.models import EvaluationResult
from evals.simulation.scenarios import MAX_WORLD
from evals.simulation.world import system_calls
from raiz.common.access import Actor, Stored, needs
from raiz.common.errors import InvalidInput
from raiz.common.json import dumps
from raiz.common.lookups import found
from raiz.web.serializers import validated


@needs(*EDIT)
def keep_result(actor: Actor, result_id: str, **values: Unpack[CaseValues]) -> Stored[Case]:
    """Make a scenario of a simulated conversation, with its customer, its world and its date.

    With no expectation and no check, it expects the evaluation's behaviour. Its key is the result's id unless the
    body gives one, and a result that is already a case returns that case.
    """
    result = found(EvaluationResult.objects.filter(run__workspace=actor.workspace), result_id)
    run = result.run
    if not (result.scenario and result.conversation):
        raise InvalidInput.of("resultId", _("Name a finished conversation of a simulated evaluation."))
    if not values.get("key") and (known := case_of(result)):
        return Stored(known, is_new=False)
    scenario = run.scenario_of(result)
    scenario["facts"] = [fact for fact in scenario["facts"] if fact.strip()]
    scenario["world"] = scenario.get("world") or _world_as_seen(result)
    kept = CaseValues(scenario=validated(ScenarioFields, scenario), now=run.clock) | values
    kept["key"] = values.get("key") or result.id
    if not (values.get("expectation") or values.get("preferred_response") or values.get("checks")):
        kept["expectation"] = run.config["behavior"]
    return write_case(actor, run.agent_id, model_written=True, **kept)


def case_of(result: EvaluationResult) -> Case | None:
    return Case.objects.filter(agent_id=result.run.agent_id, key=result.id).first()


def _world_as_seen(result: EvaluationResult) -> str | None:
    """Where no world was written, what the tools answered is all that is known of one."""
    assert result.conversation and result.run.stored
    with translation.override(result.run.stored.content.language):
        opening = _("In an earlier rehearsal, the tools gave these answers. None of its changes has happened yet.")
    lines = [opening, *map(dumps, system_calls(result.conversation.transcript()))]
    lengths = accumulate(len(line) + 1 for line in lines)
    fitting = [line for line, length in zip(lines, lengths, strict=True) if length <= MAX_WORLD]
    return "\n".join(fitting) if len(fitting) > 1 else None
