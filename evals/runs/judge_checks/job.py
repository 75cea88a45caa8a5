from collections import Counter

from django.db.models import QuerySet

from evals.cases.inputs import inputs_of
from evals.checks.replay_judge import ReplyJudge
from evals.checks.statistics import rate_interval
from evals.privacy.masks import Masks
from evals.runs.engine.job import Job
from evals.runs.engine.session import Session
from evals.runs.judge_checks.models import JudgeCheck, JudgeCheckResult, JudgeOutcome
from evals.runs.judge_checks.questions import outcome_of, questions
from raiz.common.json import Json
from raiz.llm.errors import Failed, Failure
from raiz.runtime.transcript import Reply


class JudgeCheckJob(Job[JudgeCheckResult, Reply | None]):
    def __init__(self, run_id: str) -> None:
        self.run = JudgeCheck.objects.select_related("stored").get(pk=run_id)
        assert self.run.stored
        self.content = self.run.stored.content
        self.masks = Masks(self.run.workspace_id)

    @staticmethod
    def summarize(run_id: str) -> Json:
        finished = JudgeCheckResult.objects.filter(run_id=run_id).exclude(finished_at=None)
        counts = Counter(finished.values_list("outcome", flat=True))
        right, judged = counts[JudgeOutcome.AS_EXPECTED], counts.total() - counts[JudgeOutcome.NOT_JUDGED]
        return {
            "done": counts.total(),
            "passed": right,
            "failed": judged - right,
            "errors": counts[JudgeOutcome.NOT_JUDGED],
            "rate": right / judged if judged else None,
            "rateInterval": rate_interval(right, judged),
        }

    def items(self) -> QuerySet[JudgeCheckResult]:
        return self.run.results.all()

    def load(self, items: list[JudgeCheckResult]) -> list[Reply | None]:
        self.masks.load(item.conversation_id for item in items)
        return [given.original if given else None for given in inputs_of(items)]

    async def work(self, session: Session, item: JudgeCheckResult, source: Reply | None) -> None:
        if source is None:
            raise Failed(Failure.SOURCE_DELETED)
        answers: dict[str, Json] = {}
        error: Json = {}
        for side, (standard, conduct, right_verdict) in questions(item, source, self.content).items():
            judge = self.masks.masked(session.models, item.conversation_id)
            answers[side] = {"expected": right_verdict, "verdict": "error", "reasons": []}
            try:
                (finding,) = await ReplyJudge(judge, self.run.model_names["judge"], standard).rule(conduct)
                if finding["status"] == "error":
                    raise Failed(Failure.RECORDING_MISSING)
                verdict = "passed" if finding["score"] else "failed"
                answers[side] |= {"verdict": verdict, "reasons": (finding["reason"] or "").splitlines()}
            except Failed as failure:
                error = {"error_code": failure.code, "error_detail": failure.detail}
        session.save(self.finish, item, outcome=outcome_of(answers), **answers, **error)
