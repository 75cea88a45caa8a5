from evals.privacy.operations import PolicyFields, get_policy, update_policy
from raiz.web.api.routes import Route

routes = [
    Route("privacy.get", "GET /privacy", get_policy, PolicyFields),
    Route("privacy.update", "PATCH /privacy", update_policy, PolicyFields, PolicyFields),
]
