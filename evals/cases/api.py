from evals.cases import operations
from evals.cases.safety.operations import add_safety_pack
from evals.cases.serializers import (
    BulkInput,
    CaseChanges,
    CaseOutput,
    CaseQuery,
    FeedbackInput,
    SafetyPackInput,
    SafetyPackOutput,
    SampleInput,
    WrittenInput,
)
from raiz.common.json import Json
from raiz.web.api.routes import Route, Variant


def _is_written(body: Json) -> bool:
    return body.keys().isdisjoint({"conversationId", "replyMessageId"}) and not body.keys() <= FEEDBACK_FIELDS


FEEDBACK_FIELDS = set(FeedbackInput().fields)
# Evaluations add a third body to this route, and list it with their own.
create = Route(
    "evalCases.create",
    "POST /eval-cases",
    operations.record_feedback,
    CaseOutput,
    FeedbackInput,
    status=201,
    variants=(Variant(_is_written, operations.write_case, WrittenInput),),
)
routes = [
    Route("evalCases.list", "GET /eval-cases", operations.list_cases, CaseOutput, query=CaseQuery),
    Route("evalCases.get", "GET /eval-cases/{id}", operations.get_case, CaseOutput),
    Route("evalCases.update", "PATCH /eval-cases/{id}", operations.update_case, CaseOutput, CaseChanges),
    Route("evalCases.delete", "DELETE /eval-cases/{id}", operations.delete_case),
    Route("evalCases.updateMany", "POST /eval-cases/bulk", operations.update_cases, CaseOutput, BulkInput),
    Route(
        "evalCases.addSafetyPack", "POST /eval-cases/safety-pack", add_safety_pack, SafetyPackOutput, SafetyPackInput
    ),
    Route("evalCases.sample", "POST /eval-cases/sample", operations.sample_cases, CaseOutput, SampleInput, status=201),
]
