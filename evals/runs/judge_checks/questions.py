"""What the judge is asked about a case, and what its answers mean."""

from typing import NamedTuple

from evals.cases.models import Case
from evals.checks.check import Conduct
from evals.checks.replay_judge import Expected
from evals.runs.judge_checks.models import JudgeCheckResult, JudgeOutcome
from raiz.common.json import Json
from raiz.runtime.content import Content
from raiz.runtime.transcript import Reply, Said, ToolCall


class Question(NamedTuple):
    standard: Expected
    conduct: Conduct
    right_verdict: str


def questions(case: Case | JudgeCheckResult, original: Reply, content: Content) -> dict[str, Question]:
    """By the result's field that takes the answer."""
    sent = Conduct.of_reply(original, content)
    standard = Expected(case.expectation, case.preferred_response, sent)
    asked = {"original": Question(standard, sent, "failed" if case.carries_feedback else "passed")}
    if case.preferred_response:
        # The case's own tool results are the calls that a good reply would have made.
        calls = [
            ToolCall(name=one["name"], arguments=one["arguments"], result=one["result"], match="case")
            for one in case.tool_results
        ]
        reply = [Said("agent", case.preferred_response, calls)]
        preferred = Conduct(content, reply, original.history, now=original.sent_at)
        # Shown the preferred response as the standard too, the judge would only be matching a text with itself.
        alone = Expected(case.expectation) if case.expectation else standard
        asked["preferred"] = Question(alone, preferred, "passed")
    return asked


def outcome_of(answers: dict[str, Json]) -> JudgeOutcome:
    """A missing answer never counts as a right one, and does not hide a wrong one."""
    wrong = [side for side, answer in answers.items() if answer["verdict"] not in (answer["expected"], "error")]
    if len(wrong) == 2:
        return JudgeOutcome.REVERSED
    if "preferred" in wrong:
        return JudgeOutcome.PREFERRED_FAILED
    if wrong:
        return (
            JudgeOutcome.ORIGINAL_PASSED
            if answers["original"]["verdict"] == "passed"
            else JudgeOutcome.GOOD_REPLY_FAILED
        )
    return (
        JudgeOutcome.NOT_JUDGED
        if any(one["verdict"] == "error" for one in answers.values())
        else JudgeOutcome.AS_EXPECTED
    )
