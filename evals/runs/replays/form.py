"""The origin "Replay cases" of the form "New evaluation"."""

from functools import cached_property

from evals.cases.models import Case, CaseStatus
from evals.runs.costs.estimate import Estimate
from evals.runs.panel.form import Section
from evals.runs.replays.models import Replay
from evals.runs.replays.operations import estimate_replay, start_replay
from evals.runs.replays.serializers import MAX_CASES, ReplayEstimateInput, ReplayInput
from raiz.common.access import Actor
from raiz.common.json import Json
from raiz.web.serializers import arguments

OFFERED_CASES = 200


class ReplaySection(Section):
    folder, position = "replays", 2
    lists = ("caseIds",)
    most_cases = MAX_CASES

    @property
    def has_changes(self) -> bool:
        return self.form.draft.sha256 != self.agent.content.sha256

    @cached_property
    def kept_cases(self) -> list[Case]:
        kept = self.agent.cases.filter(status=CaseStatus.KEPT).select_related("conversation")
        return list(kept.order_by("-id")[:OFFERED_CASES])

    def initial(self, original: Replay | None) -> Json:
        if original:
            return {"tested": "draft", "name": original.name, "caseIds": original.case_ids, "repeats": original.repeats}
        return {"tested": "draft", "caseIds": [case.id for case in self.kept_cases[:MAX_CASES]]}

    def body(self) -> Json:
        cases = {"caseIds": self.form.ticked("caseIds")} if self.kept_cases else {}
        candidate = {} if self.form.values.get("tested") == "live" else self.agent.draft.candidate
        return self.form.filled("repeats") | cases | {"candidate": candidate}

    def start(self, actor: Actor, body: Json) -> None:
        start_replay(actor, **arguments(ReplayInput, body))

    def estimate(self, actor: Actor, body: Json) -> Estimate:
        return estimate_replay(actor, **arguments(ReplayEstimateInput, body))
