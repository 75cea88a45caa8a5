from django.urls import include, path, re_path

from evals.cases import api as cases
from evals.gate import api as gate
from evals.mcp.views import mcp
from evals.monitors import api as monitors
from evals.privacy import api as privacy
from evals.reports.comparisons import api as comparisons
from evals.reports.map import api as failure_map
from evals.reports.reach import api as reach
from evals.runs.engine.kinds import modules_of_kinds
from evals.suites import api as suites
from raiz.agents import api as agents
from raiz.conversations import api as conversations
from raiz.imports import api as imports
from raiz.server.views import health
from raiz.traces import api as traces
from raiz.web.api.envelope import unknown_route
from raiz.web.api.routes import url_patterns
from raiz.whatsapp import api as whatsapp
from raiz.workspaces import api as workspaces

API_ROUTES = [
    *agents.routes,
    *workspaces.routes,
    *conversations.routes,
    *imports.routes,
    *traces.routes,
    *whatsapp.routes,
    *cases.routes,
    *gate.routes,
    *suites.routes,
    *(route for api in modules_of_kinds("api") for route in api.routes),
    *comparisons.routes,
    *privacy.routes,
    *failure_map.routes,
    *reach.routes,
    *monitors.routes,
]

urlpatterns = [
    path("healthz", health),
    path("mcp", mcp),
    path("", include("evals.cases.urls")),
    path("", include("evals.gate.urls")),
    path("", include("evals.runs.panel.urls")),
    path("", include("evals.example.urls")),
    path("", include("evals.suites.schemas")),
    path("", include("evals.privacy.urls")),
    path("", include("evals.reports.comparisons.urls")),
    path("", include("evals.reports.reach.urls")),
    path("", include("evals.reports.map.urls")),
    path("", include("evals.monitors.urls")),
    path("", include("raiz.accounts.urls")),
    path("", include("raiz.agents.urls")),
    path("", include("raiz.conversations.urls")),
    path("", include("raiz.imports.urls")),
    path("", include("raiz.traces.urls")),
    path("", include("raiz.trial.urls")),
    path("", include("raiz.whatsapp.urls")),
    path("", include("raiz.web.api.reference")),
    path("v1/raiz/", include(url_patterns(API_ROUTES))),
    re_path(r"^v1/", unknown_route),
]

handler400 = "raiz.web.error_pages.bad_request"
handler403 = "raiz.web.error_pages.forbidden"
handler404 = "raiz.web.error_pages.not_found"
handler500 = "raiz.web.error_pages.server_error"
