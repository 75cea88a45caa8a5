"""What simulated and live evaluations share: how a conversation is scored."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

from django.db.models import QuerySet

from evals.checks.check import Conduct
from evals.checks.conversation_judge import EXERCISED, ConversationJudge, Purpose
from evals.checks.scores import Finding, fails_any, mean, not_judged
from evals.privacy.masks import Masks
from evals.runs.engine.job import Job
from evals.runs.evaluations.catalog import as_criterion, critical_keys
from evals.runs.evaluations.checks import by_key, rule_on
from evals.runs.evaluations.models import UNSCORED, Evaluation, EvaluationResult
from evals.runs.evaluations.summary import summarize
from raiz.common.json import Json
from raiz.llm.client import Models
from raiz.llm.errors import Failed
from raiz.runtime.content import Content
from raiz.runtime.transcript import Said

Source = TypeVar("Source")


class EvaluationJob(Job[EvaluationResult, Source]):
    def __init__(self, run_id: str) -> None:
        self.run = Evaluation.objects.select_related("agent", "stored").get(pk=run_id)
        assert self.run.stored
        self.content = self.run.stored.content
        self.criteria = tuple(map(as_criterion, self.run.config["criteria"]))
        self.checks, self.critical = by_key(self.run.config.get("checks", [])), critical_keys(self.run.config)
        self.masks = Masks(self.run.workspace_id)

    @staticmethod
    def summarize(run_id: str) -> Json:
        evaluation = Evaluation.objects.filter(pk=run_id).first()
        return summarize(
            evaluation or Evaluation(pk=run_id, total=0, config={"criteria": []})
        )  # It may just have been deleted.

    def items(self) -> QuerySet[EvaluationResult]:
        return self.run.results.all()

    async def score(
        self, models: Models, conduct: Conduct, versions: Mapping[str, Content], purpose: Purpose | None = None
    ) -> Json:
        """The result's fields, whether or not the judge could score the conversation. Only the judge is masked."""
        checked = await rule_on(self.checks, conduct, versions, is_whole=True)
        judge = ConversationJudge(models, self.run.model_names["judge"], self.criteria, versions, purpose)
        try:
            findings = await judge.rule(conduct)
        except Failed as failure:
            return self._without_score(conduct, checked, failure)
        test = next((finding for finding in findings if finding["key"] == EXERCISED), None)
        findings = [finding for finding in findings if finding is not test]
        score = mean(finding["score"] for finding in findings)
        return self._result(conduct, [*findings, *checked]) | {
            **({"exercised": bool(test["score"]), "exercised_reason": test["reason"]} if test else {}),
            "rank": UNSCORED if score is None else score,
        }

    async def cut_short(self, conduct: Conduct, failure: Failed | None) -> Json:
        """The fields of a simulation that ended in an error. It is not judged, and may still be an incident."""
        return self._without_score(conduct, await rule_on(self.checks, conduct, {}, is_whole=False), failure)

    def _without_score(self, conduct: Conduct, checked: list[Finding], failure: Failed | None) -> Json:
        cause = {"error_code": failure.code, "error_detail": failure.detail} if failure else {}
        return self._result(conduct, [*(not_judged(one.key) for one in self.criteria), *checked]) | cause

    def _result(self, conduct: Conduct, findings: list[Finding]) -> Json:
        found = {"findings": findings, "is_incident": fails_any(findings, self.critical)}
        return _measures(conduct.messages) | found | {"handed_off": conduct.handed_off}


def _measures(transcript: Sequence[Said]) -> Json:
    replies = [said for said in transcript if said.role == "agent" and not said.failed]
    return {
        "has_failed_turn": any(said.failed for said in transcript if said.role == "agent"),
        "latencies": [said.latency_ms for said in replies if said.latency_ms is not None],
        "agent_version_ids": list(dict.fromkeys(said.agent_version_id for said in replies if said.agent_version_id)),
    }
