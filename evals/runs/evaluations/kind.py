from django.db.models import QuerySet
from django.utils.translation import pgettext_lazy

from evals.runs.engine.kinds import Kind
from evals.runs.evaluations.live import LiveJob
from evals.runs.evaluations.models import Evaluation, EvaluationResult
from evals.runs.evaluations.simulated import SimulatedJob
from raiz.common.json import Json
from raiz.conversations.models import Conversation, Origin
from raiz.workspaces.models import User


class EvaluationKind(Kind):
    model, item = Evaluation, EvaluationResult
    is_long = True

    page = "evaluations:results"
    panel_result = "evaluations/_panel_result.html"
    notice = "evaluations/_notice.html"
    form_section = "evals.runs.evaluations.form.EvaluationSection"
    export = "evals.runs.evaluations.export.EvaluationTable"

    def outcome(self, run: Evaluation) -> Json:
        done, scored = run.summary["done"], run.summary["metrics"]["scored"]
        counts = {"done": done, "unscored": done - scored, "handedOver": run.mostly_handed_over}
        return {"score": run.score, "health": run.health, **counts}

    def ended(self, run: Evaluation) -> None:
        """The whole team hears of incidents, however the run ended. A monitor sends its own alert."""
        incidents = run.summary["metrics"]["incidents"]
        if incidents and not hasattr(run, "monitor_check"):
            about = {"runId": run.id, "name": run.name, "agentName": run.agent.name, "origin": run.kind}
            for user in User.objects.filter(membership__workspace_id=run.workspace_id):
                user.notifications.create(kind="incidents", facts=about | {"incidents": incidents})

    def erase(self, conversations: QuerySet[Conversation]) -> None:
        """Results keep their scores, and lose all text."""
        results = EvaluationResult.objects.filter(conversation__in=conversations)
        results.update(erased=True, scenario=None, exercised_reason=None, progress={}, error_detail="")
        for result_id, findings in results.values_list("id", "findings"):
            bare = [finding | {"reason": None, "evidence": []} for finding in findings]
            EvaluationResult.objects.filter(pk=result_id).update(findings=bare)

    def delete(self, run: Evaluation) -> None:
        own = Conversation.objects.filter(pk__in=run.results.values("conversation"), origin=Origin.SIMULATED)
        own.filter(cases=None).delete()
        run.delete()


class SimulatedKind(EvaluationKind):
    name = "simulated"
    label = pgettext_lazy("origin", "Simulated")
    job = SimulatedJob


class LiveKind(EvaluationKind):
    name = "live"
    label = pgettext_lazy("origin", "Live")
    job = LiveJob


KINDS = [SimulatedKind(), LiveKind()]
