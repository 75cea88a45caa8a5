"""Going through the queue of cases."""

from django.db import transaction
from django.db.models import Count
from django.utils.translation import gettext as _

from evals.cases.models import Case, Status
from evals.cases.operations import cases_of, lock_case, update_case
from evals.cases.serializers import ReviewInput, ToolResultText
from raiz.common.access import Actor, Scope, needs
from raiz.common.errors import InvalidInput
from raiz.common.json import Json
from raiz.runtime.content import same_json
from raiz.web.serializers import validated


@needs(Scope.READ_AGENTS, Scope.READ_CONVERSATIONS)
def count_cases(actor: Actor, agent_id: str) -> dict[str, int]:
    counts = cases_of(actor).filter(agent_id=agent_id).values_list("status").annotate(Count("id"))
    return dict.fromkeys(Status.values, 0) | dict(counts)


@needs(Scope.READ_AGENTS, Scope.READ_CONVERSATIONS)
def case_after(actor: Actor, case: Case) -> Case | None:
    """The next in the list that this case was in."""
    older = cases_of(actor).filter(agent_id=case.agent_id, status=case.status, id__lt=case.id)
    return older.order_by("-id").first()


@needs(Scope.WRITE_AGENTS, Scope.READ_CONVERSATIONS)
def review_case(actor: Actor, case_id: str, data: Json) -> Case:
    """A case with no feedback makes its reply the standard, so keeping one takes the word that the reply was good."""
    was_good = validated(ReviewInput, data)["was_good"]
    changes = {name: value for name, value in data.items() if name != "wasGood"}
    with transaction.atomic():
        was_standard = lock_case(actor, case_id).is_standard
        case = update_case(actor, case_id, changes | ({"status": Status.KEPT} if was_good else {}))
        if case.is_standard and not (was_standard or was_good):
            raise InvalidInput.of("expectation", _("Write what you expected, or say that this reply was good."))
    return case


@needs(Scope.WRITE_AGENTS, Scope.READ_CONVERSATIONS)
def add_tool_result(actor: Actor, case_id: str, data: object) -> Case:
    """It takes the place of one for the same tool and arguments."""
    added = validated(ToolResultText, data)
    with transaction.atomic():
        others = [
            known
            for known in lock_case(actor, case_id).tool_results
            if known["name"] != added["name"] or not same_json(known["arguments"], added["arguments"])
        ]
        return update_case(actor, case_id, {"toolResults": [*others, added]})
