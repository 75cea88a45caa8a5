"""Does one reply do what the team expects?"""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from evals.checks.check import Conduct
from evals.checks.material import describe_message, without_empty
from evals.checks.scores import Finding
from evals.prompts import prompt
from raiz.common.json import Json
from raiz.llm.client import Models
from raiz.llm.errors import Failure
from raiz.llm.structured import Answer, ask
from raiz.runtime.prompt import local_time
from raiz.runtime.transcript import joined

Reasons = Annotated[list[str], Field(min_length=1, max_length=5)]


class Ruling(Answer):
    quote: str  # Never shown. Copying the reply first keeps a judge from ruling on the history instead.
    reasons: Reasons
    verdict: Literal["passed", "failed"]


class RulingWithGaps(Ruling):
    verdict: Literal["passed", "failed", "recording_missing"]  # type: ignore[assignment]


@dataclass(frozen=True)
class Expected:
    """The team's feedback. Where there is none, a reply must be as good as the original."""

    expectation: str | None = None
    preferred_response: str | None = None
    original: Conduct | None = None

    def describe(self) -> Json:
        feedback = without_empty({"expectation": self.expectation, "preferredResponse": self.preferred_response})
        return {"asGoodAs": describe_reply(self.original)} if self.original and not feedback else feedback


@dataclass(frozen=True)
class ReplyJudge:
    """Its one finding has a reason on each line, and is an `error` when it hangs on a tool result that nobody has."""

    models: Models
    model: str
    expected: Expected

    async def rule(self, conduct: Conduct) -> list[Finding]:
        reply = describe_reply(conduct)
        material = {
            "date": conduct.now and local_time(conduct.now, conduct.content.timezone),
            "history": [describe_message(said) for said in conduct.history],
            "expected": self.expected.describe(),
            "newReply": reply,
        }
        # The judge can blame the recording only where there really is a gap in it.
        has_gaps = any(call.get("match") in ("none", "similar") for call in reply.get("toolCalls", []))
        system = prompt("replay_judge", conduct.content.language)
        shape: type[Ruling] = RulingWithGaps if has_gaps else Ruling
        ruling = await ask(self.models, self.model, system, without_empty(material), shape, failure=Failure.JUDGE_ERROR)
        score, reason = {"passed": 100, "failed": 0}.get(ruling.verdict), "\n".join(ruling.reasons)
        status: Literal["judged", "error"] = "error" if score is None else "judged"
        return [Finding(key="expectation", status=status, score=score, reason=reason, evidence=[])]


def describe_reply(conduct: Conduct) -> Json:
    calls = [call for said in conduct.messages for call in said.tool_calls]
    actions: Json = {"toolCalls": calls, "escalated": conduct.escalated, "handedOver": conduct.handed_off}
    actions["unknownBecauseTheAgentDoesNotReportThem"] = conduct.unreported
    return without_empty(actions) | {"text": joined(conduct.messages)}
