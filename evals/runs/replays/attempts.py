"""One attempt at a case: the candidate takes its turn, code decides the checks, and then a judge rules."""

from collections.abc import Mapping
from dataclasses import dataclass

from django.utils import translation

from evals.cases.inputs import CaseInput
from evals.cases.models import Wording
from evals.checks.check import Conduct
from evals.checks.code import CodeCheck
from evals.checks.replay_judge import Expected, ReplyJudge
from evals.runs.replays.models import Verdict
from evals.simulation.recording import Recording
from raiz.common.json import Json
from raiz.llm.client import Models
from raiz.llm.errors import Failed, Failure
from raiz.runtime.content import Content
from raiz.runtime.reply import BadReply, Flaw
from raiz.runtime.target import make_target
from raiz.runtime.transcript import Contact, Said
from raiz.runtime.turn import Turn
from raiz.workspaces.providers import explain


@dataclass(frozen=True)
class Examiner:
    """Tries cases on one content. It touches no database, and is never handed a source of tools with a network."""

    content: Content
    live: Content  # It has the flow that original replies followed, which the candidate may have changed.
    model_names: Mapping[str, str]
    models: Models
    judging: Models  # The same, behind the workspace's mask. The candidate and the code checks read the real text.

    async def attempt(self, case: Wording, given: CaseInput, session_id: str) -> Json:
        """The fields of a result. Only ProviderDown and the run's own stops are raised."""
        agent = make_target(
            self.content,
            self.models,
            self.model_names["agent"],
            now=given.now,
            contact=Contact.for_tests(session_id, **given.contact),
            tools=Recording(given.history, given.original, case.tool_results),
        )
        turn = await agent.take_turn(given.history, given.node_id)
        flags = {"escalated": turn.escalated, "handed_off": turn.handed_off}
        result: Json = {"reply": turn.text, "tool_calls": turn.tool_calls, **flags, "latency_ms": turn.latency_ms}
        reply = [Said("agent", turn.text, turn.tool_calls)]
        conduct = Conduct(self.content, reply, given.history, turn.escalated, turn.handed_off, given.now)
        try:
            if turn.failure and not isinstance(turn.failure, BadReply):
                raise turn.failure
            result["check_results"] = checked = await decide(case.checks, conduct)
            return result | (self._unanswered(turn) or verdict_of(checked) or await self._judge(case, given, conduct))
        except Failed as failure:
            return result | {"verdict": Verdict.ERROR, "error_code": failure.code, "error_detail": failure.detail}

    def _unanswered(self, turn: Turn) -> Json | None:
        if turn.text:
            return None
        with translation.override(self.content.language):
            return {
                "verdict": Verdict.FAILED,
                "reasons": [explain(turn.failure.detail if turn.failure else Flaw.EMPTY)],
            }

    async def _judge(self, case: Wording, given: CaseInput, conduct: Conduct) -> Json:
        if not case.needs_judge:
            return {"verdict": Verdict.PASSED}
        original = given.original and Conduct.of_reply(given.original, self.live)
        expected = Expected(case.expectation, case.preferred_response, original)
        (finding,) = await ReplyJudge(self.judging, self.model_names["judge"], expected).rule(conduct)
        reasons = (finding["reason"] or "").splitlines()
        if finding["status"] == "error":
            return {"verdict": Verdict.ERROR, "error_code": Failure.RECORDING_MISSING, "reasons": reasons}
        return {"verdict": Verdict.PASSED if finding["score"] else Verdict.FAILED, "reasons": reasons}


async def decide(checks: list[Json], conduct: Conduct) -> list[Json]:
    """`passed` is None for a check that code could not decide."""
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
