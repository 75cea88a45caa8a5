from evals.cases import operations
from evals.cases.sampling import sample_cases
from evals.cases.serializers import CaseChanges, CaseOutput, CaseQuery, FeedbackInput, SampleInput
from raiz.web.api.routes import Route

routes = [
    Route("evalCases.create", "POST /eval-cases", operations.record_feedback, CaseOutput, FeedbackInput, status=201),
    Route("evalCases.list", "GET /eval-cases", operations.list_cases, CaseOutput, query=CaseQuery),
    Route("evalCases.get", "GET /eval-cases/{id}", operations.get_case, CaseOutput),
    Route("evalCases.update", "PATCH /eval-cases/{id}", operations.update_case, CaseOutput, CaseChanges),
    Route("evalCases.sample", "POST /eval-cases/sample", sample_cases, CaseOutput, SampleInput, status=201),
]
