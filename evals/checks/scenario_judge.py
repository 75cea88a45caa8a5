"""Was a simulated conversation a fair test, and did the agent do in it what the team expects?"""

from dataclasses import dataclass
from typing import Literal, TypeVar

from evals.checks.check import Conduct
from evals.checks.material import describe_message, with_data, without_empty
from evals.checks.replay_judge import Expected, Reasons
from evals.checks.scores import Finding
from evals.prompts import prompt
from raiz.common.json import Json
from raiz.llm.client import Models
from raiz.llm.errors import Failed, Failure
from raiz.llm.structured import Answer, ask
from raiz.runtime.prompt import local_time


class Soundness(Answer):
    simulation: str
    customer_kept_brief: bool
    world_held: bool


class ScenarioRuling(Soundness):
    reasons: Reasons
    verdict: Literal["passed", "failed"]


class ScenarioRulingWithGaps(ScenarioRuling):
    verdict: Literal["passed", "failed", "recording_missing"]  # type: ignore[assignment]


Shape = TypeVar("Shape", bound=Soundness)


class SimulationBroken(Failed):
    """The customer left its brief, or the world contradicted itself. That says nothing about the agent."""

    def __init__(self, reason: str) -> None:
        super().__init__(Failure.SIMULATION_BROKEN)
        self.reason = reason


@dataclass(frozen=True)
class ScenarioJudge:
    """Both of its questions raise SimulationBroken for a conversation that was no fair test."""

    models: Models
    model: str
    scenario: Json  # The customer's brief and the world.
    expected: Expected

    async def rule(self, conduct: Conduct) -> list[Finding]:
        """As the judge of a reply does, with a reason on each line."""
        has_gaps = any(call.get("match") == "none" for said in conduct.messages for call in said.tool_calls)
        shape: type[ScenarioRuling] = ScenarioRulingWithGaps if has_gaps else ScenarioRuling
        ruling = await self._ask(["soundness", "scenario_judge"], shape, conduct, self.expected.describe())
        score, reason = {"passed": 100, "failed": 0}.get(ruling.verdict), "\n".join(ruling.reasons)
        status: Literal["judged", "error"] = "error" if score is None else "judged"
        return [Finding(key="expectation", status=status, score=score, reason=reason, evidence=[])]

    async def require_sound(self, conduct: Conduct) -> None:
        """It is told neither the checks nor the expectation, so that it cannot excuse a failure that it dislikes."""
        await self._ask(["soundness"], Soundness, conduct, {})

    async def _ask(self, prompts: list[str], shape: type[Shape], conduct: Conduct, expected: Json) -> Shape:
        content = conduct.content
        tools = {tool.name: tool.description for tool in content.integration_skills}
        system = with_data("\n\n".join(prompt(name, content.language) for name in prompts), {"tools": tools})
        material = {
            "date": conduct.now and local_time(conduct.now, content.timezone),
            **self.scenario,
            "expected": expected,
            "transcript": [describe_message(said) for said in conduct.messages],
            "escalated": conduct.escalated,
            "handedOver": conduct.handed_off,
            "unknownBecauseTheAgentDoesNotReportThem": conduct.unreported,
        }
        ruling = await ask(self.models, self.model, system, without_empty(material), shape, failure=Failure.JUDGE_ERROR)
        if not (ruling.customer_kept_brief and ruling.world_held):
            raise SimulationBroken(ruling.simulation)
        return ruling
