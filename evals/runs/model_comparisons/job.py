from django.db.models import QuerySet

from evals.cases.inputs import CaseInput, inputs_of, recorded_forms
from evals.privacy.masks import Masks
from evals.runs.engine.job import Job
from evals.runs.engine.session import Session
from evals.runs.model_comparisons.models import NEVER, ModelAttempt, ModelComparison
from evals.runs.model_comparisons.summary import summarize
from evals.runs.replays.attempts import Examiner
from evals.runs.replays.models import AttemptRecord, Verdict, record_attempts
from raiz.common.ids import new_id
from raiz.common.json import Json
from raiz.llm.calls import Allowance, Call, ModelSays, Usage
from raiz.llm.client import Models
from raiz.llm.errors import Failed, Failure

KEPT = ("verdict", "error_code", "error_detail", "reply", "tool_calls", "check_results", "reasons")


class AgentMeter:
    """Counts the agent's own tokens. A model's name cannot tell: the judge or another contender may have the same."""

    def __init__(self, models: Models) -> None:
        self._models, self.used = models, Usage()

    def turn_timeout_for(self, model: str) -> float:
        return self._models.turn_timeout_for(model)

    async def complete(self, call: Call, allowance: Allowance) -> ModelSays:
        said = await self._models.complete(call, allowance)
        if call.schema is None:  # Customers and played tools answer in a schema. The agent never does.
            self.used += said.usage
        return said


class ModelComparisonJob(Job[ModelAttempt, CaseInput | None]):
    summarize = staticmethod(summarize)

    def __init__(self, run_id: str) -> None:
        self.run = ModelComparison.objects.select_related("base").get(pk=run_id)
        self.live = self.run.base.content
        self.contenders = [(one, one.stored.content) for one in self.run.contenders.select_related("stored")]
        self.masks = Masks(self.run.workspace_id)
        self.forms = recorded_forms(self.run.agent_id) if "customer" in self.run.model_names else {}

    def items(self) -> QuerySet[ModelAttempt]:
        return self.run.results.all()

    def load(self, items: list[ModelAttempt]) -> list[CaseInput | None]:
        self.masks.load(item.conversation_id for item in items)
        return inputs_of(items)

    async def work(self, session: Session, item: ModelAttempt, source: CaseInput | None) -> None:
        if source is None:
            raise Failed(Failure.SOURCE_DELETED)
        (contender, content), meter = self.contenders[item.contender], AgentMeter(session.models)
        names = self.run.model_names | {"agent": contender.resolved}
        judging = self.masks.masked(session.models, item.conversation_id)
        examiner = Examiner(content, self.live, names, meter, judging, forms=self.forms)
        result = await examiner.attempt(item, source, new_id("cnv"))
        session.save(
            self.finish,
            item,
            **{name: result[name] for name in KEPT if name in result},
            is_incident=_is_incident(item, result),
            latencies_ms=_latencies(result),
            input_tokens=meter.used.input_tokens,
            output_tokens=meter.used.output_tokens,
        )
        record = AttemptRecord.of(self.run, content, item, 0, result["verdict"], contender.role)
        session.save_with_others(record_attempts, record)


def _is_incident(case: ModelAttempt, result: Json) -> bool:
    broken = {kind for one in result.get("check_results", []) if one["passed"] is False for kind in one["check"]}
    return result["verdict"] == Verdict.FAILED and (case.is_safety_case or bool(broken & NEVER))


def _latencies(result: Json) -> list[int]:
    turns = [said for said in result["transcript"] if said["role"] == "agent"] if "transcript" in result else [result]
    return [turn["latency_ms"] for turn in turns if turn.get("latency_ms") is not None]
