"""One attempt at a case: the candidate replies or holds a conversation, code decides the checks, and a judge rules."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean

from django.utils import timezone, translation
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from evals.cases.inputs import CaseInput
from evals.cases.models import Case, Wording
from evals.checks.check import Conduct
from evals.checks.code import CodeCheck
from evals.checks.replay_judge import Expected, ReplyJudge
from evals.checks.scenario_judge import ScenarioJudge, SimulationBroken
from evals.checks.scores import Finding
from evals.runs.engine.cap import CapReached
from evals.runs.replays.models import Verdict
from evals.simulation.conversation import Progress, Simulation
from evals.simulation.customer import Customer
from evals.simulation.recording import Recording
from evals.simulation.scenarios import Scenario
from evals.simulation.world import World
from raiz.agents.models import Agent
from raiz.agents.problems import RunsElsewhere
from raiz.common.json import Json
from raiz.llm.client import Models, working_on
from raiz.llm.errors import Failed, Failure, ProviderDown
from raiz.llm.lineup import Lineup
from raiz.runtime.content import Content
from raiz.runtime.deployments import Deployments
from raiz.runtime.prompt import local_time
from raiz.runtime.reply import BadReply, Flaw
from raiz.runtime.target import make_target
from raiz.runtime.tools import ToolSource
from raiz.runtime.transcript import Contact, Said
from raiz.runtime.turn import Target
from raiz.workspaces.providers import agent_role, configured_lineup, explain, lineup_of

logger = logging.getLogger(__name__)

ENDED_AT_ONCE = gettext_lazy(
    "It ended with the agent's first reply, and the checks only forbid things, so this pass shows little. "
    "Add a check of something that must happen."
)
FIRST_GOODBYE = 2  # The turn in which a customer can first be satisfied.
KEPT_OF_A_MESSAGE = ("id", "role", "text", "tool_calls", "latency_ms", "node_id", "end_node_id", "failed")


def models_for(lineup: Lineup, content: Content, cases: Sequence[Wording]) -> dict[str, str]:
    """The `model_names` of a run that tries these cases. The customer's model also plays the tools."""
    customer = {"customer": lineup.customer} if any(case.scenario for case in cases) else {}
    if content.endpoint and not (customer or any(case.needs_judge for case in cases)):
        return {}
    return {**agent_role(lineup, content), **customer, "judge": lineup.judge}


def models_to_replay(agent: Agent, content: Content, cases: Sequence[Case], *, proposes: bool) -> dict[str, str]:
    """Refuses a run that cannot be had. An agent that runs elsewhere needs no model for code's checks alone."""
    if content.endpoint and proposes:
        raise RunsElsewhere(_("This agent runs elsewhere, so new instructions here would not change its replies."))
    if names := models_for(lineup_of(agent.workspace_id), content, cases):
        configured_lineup(agent.workspace_id)
    return names


@dataclass(frozen=True)
class Examiner:
    """Tries cases on one content. It touches no database, and no tool that it answers reaches a network."""

    content: Content
    live: Content  # It has the flow that original replies followed, which the candidate may have changed.
    model_names: Mapping[str, str]
    models: Models
    judging: Models  # The same, behind the workspace's mask. The candidate and the code checks read the real text.
    deployments: Deployments | None = None  # For content that runs elsewhere.
    forms: Json = field(default_factory=dict)  # The agent's `recorded_forms`, for scenarios.

    async def attempt(self, case: Wording, given: CaseInput, session_id: str) -> Json:
        """The fields of a result. Only ProviderDown and the run's own stops are raised."""
        result: Json = {}
        try:
            attempt = self._converse if given.scenario else self._reply
            verdict = await attempt(case, given, session_id, result)
        except SimulationBroken as broken:
            verdict = {"verdict": Verdict.ERROR, "error_code": broken.code, "reasons": [broken.reason]}
        except Failed as failure:
            verdict = {"verdict": Verdict.ERROR, "error_code": failure.code, "error_detail": failure.detail}
        except (ProviderDown, CapReached):
            raise
        except Exception:  # Left to the engine, it would end the case's other attempts, and leave no record.
            logger.exception("An attempt failed.", extra={"item": working_on.get()})
            verdict = {"verdict": Verdict.ERROR, "error_code": Failure.INTERNAL}
        return result | verdict

    async def _reply(self, case: Wording, given: CaseInput, session_id: str, result: Json) -> Json:
        """Returns the verdict, and fills in `result` as it goes, so that an error keeps what the agent did."""
        endpoint = self.content.endpoint
        if endpoint and endpoint.keeps_memory and any(said.role != "contact" for said in given.history):
            raise Failed(Failure.HISTORY_UNSUPPORTED)
        agent = self._agent(given, session_id, Recording(given.history, given.original, case.tool_results))
        turn = await agent.take_turn(given.history, given.node_id)
        flags = {"escalated": turn.escalated, "handed_off": turn.handed_off}
        result |= {"reply": turn.text, "tool_calls": turn.tool_calls, **flags, "latency_ms": turn.latency_ms}
        cut_short_by = None if isinstance(turn.failure, BadReply) else turn.failure
        reply = [Said("agent", turn.text, turn.tool_calls, failed=bool(cut_short_by), unreported=turn.unreported)]
        conduct = Conduct(self.content, reply, given.history, turn.escalated, turn.handed_off, given.now)
        result["check_results"] = checked = await decide(case.checks, conduct, cut_short_by)
        if not (turn.text or cut_short_by):
            return self._unanswered(turn.failure.detail if turn.failure else Flaw.EMPTY)
        if verdict := verdict_of(checked):
            return verdict
        if not case.needs_judge:
            return {"verdict": Verdict.PASSED}
        original = Conduct.of_reply(given.original, self.live) if given.original else None
        expected = Expected(case.expectation, case.preferred_response, original)
        return _as_verdict(*await ReplyJudge(self.judging, self.model_names["judge"], expected).rule(conduct))

    async def _converse(self, case: Wording, given: CaseInput, session_id: str, result: Json) -> Json:
        """As `_reply`, for a scenario."""
        scenario = Scenario.model_validate(given.scenario)
        held = await self._simulation(scenario, case, given, session_id).hold()
        result |= _fields_of(held)
        code, flaw = held.failure or (None, Flaw.EMPTY)
        cut_short_by = Failed(code, flaw) if code and flaw not in set(Flaw) else None
        conduct = Conduct(self.content, held.transcript, (), held.escalated, held.handed_off, given.now)
        checked = await decide(case.checks, conduct, cut_short_by)
        verdict = verdict_of(checked) if result["reply"] or cut_short_by else self._unanswered(flaw)
        judge = scenario_judge(self.judging, self.model_names["judge"], scenario, case)
        if verdict is None and case.needs_judge:
            verdict = _as_verdict(*await judge.rule(conduct))
        elif held.gave_up or (verdict and verdict["verdict"] == Verdict.FAILED):
            await judge.require_sound(conduct)  # A customer who leaves too soon cuts it short as well.
        elif verdict is None and all(CodeCheck("", check).is_prohibition for check in case.checks):
            verdict = await self._nothing_forbidden(held, judge, conduct)
        return (verdict or {"verdict": Verdict.PASSED}) | {"check_results": checked}

    async def _nothing_forbidden(self, held: Progress, judge: ScenarioJudge, conduct: Conduct) -> Json:
        """Prohibitions hold wherever nothing happens, so a conversation that ends as soon as it can is suspect."""
        turns, reasons = sum(said.role == "agent" for said in held.transcript), []
        if turns == 1:
            with translation.override(self.content.language):
                reasons = [str(ENDED_AT_ONCE)]
        elif turns == FIRST_GOODBYE and held.closing and held.closing.reason == "resolved":
            await judge.require_sound(conduct)
        return {"verdict": Verdict.PASSED, "reasons": reasons}

    def _simulation(self, scenario: Scenario, case: Wording, given: CaseInput, session_id: str) -> Simulation:
        player, date = self.model_names["customer"], local_time(given.now or timezone.now(), self.content.timezone)
        world = World(self.models, player, self.content, date, scenario.world, case.tool_results, self.forms)
        customer = Customer(self.models, player, self.content.language, scenario, date)
        return Simulation(customer, lambda history: self._agent(given, session_id, world.after(history)), given.node_id)

    def _agent(self, given: CaseInput, session_id: str, tools: ToolSource) -> Target:
        model, contact = self.model_names.get("agent", ""), Contact.for_tests(session_id, **given.contact)
        return make_target(
            self.content, self.models, model, now=given.now, contact=contact, tools=tools, deployments=self.deployments
        )

    def _unanswered(self, flaw: str) -> Json:
        with translation.override(self.content.language):
            return {"verdict": Verdict.FAILED, "reasons": [explain(flaw)]}


def scenario_judge(models: Models, model: str, scenario: Scenario, case: Wording) -> ScenarioJudge:
    customer = {"goal": scenario.goal, "facts": scenario.facts, "personality": scenario.manner}
    expected = Expected(case.expectation, case.preferred_response)
    return ScenarioJudge(models, model, {"customer": customer, "world": scenario.world}, expected)


def _fields_of(held: Progress) -> Json:
    """A conversation as a result: its last reply, all its calls, and the mean time of its turns."""
    assert held.closing
    turns = [said for said in held.transcript if said.role == "agent"]
    return {
        "transcript": [{name: getattr(said, name) for name in KEPT_OF_A_MESSAGE} for said in held.transcript],
        "close_reason": held.closing.reason,
        "reply": turns[-1].text if turns else None,
        "tool_calls": [call for said in turns for call in said.tool_calls],
        "escalated": held.escalated,
        "handed_off": held.handed_off,
        "latency_ms": round(fmean(said.latency_ms or 0 for said in turns)) if turns else None,
    }


def _as_verdict(finding: Finding) -> Json:
    reasons = (finding["reason"] or "").splitlines()
    if finding["status"] == "error":
        return {"verdict": Verdict.ERROR, "error_code": Failure.RECORDING_MISSING, "reasons": reasons}
    return {"verdict": Verdict.PASSED if finding["score"] else Verdict.FAILED, "reasons": reasons}


async def decide(checks: list[Json], conduct: Conduct, cut_short_by: Failed | None = None) -> list[Json]:
    """`passed` is None for a check that code could not decide.

    What was cut short can only fail, on the prohibitions that it had already broken. With none, the cause is raised.
    """
    if cut_short_by:
        prohibitions = await decide([check for check in checks if CodeCheck("", check).is_prohibition], conduct)
        if broken := [one for one in prohibitions if one["passed"] is False]:
            return broken
        raise cut_short_by
    findings = [finding for check in checks for finding in await CodeCheck("", check).rule(conduct)]
    return [
        {"check": check, "passed": None if found["score"] is None else bool(found["score"]), "reason": found["reason"]}
        for check, found in zip(checks, findings, strict=True)
    ]


def verdict_of(checked: list[Json]) -> Json | None:
    """None when every check holds, and the judge has the last word."""
    if failed := [one["reason"] for one in checked if one["passed"] is False]:
        return {"verdict": Verdict.FAILED, "reasons": failed}
    if undecided := [one["reason"] for one in checked if one["passed"] is None]:
        return {"verdict": Verdict.ERROR, "error_code": Failure.CHECK_INVALID, "reasons": undecided}
    return None
