from evals.monitors import operations
from evals.monitors.serializers import (
    CheckOutput,
    MonitorChanges,
    MonitorInput,
    MonitorOutput,
    MonitorQuery,
    TrendOutput,
    TrendQuery,
)
from raiz.web.api.routes import Route
from raiz.web.paging import PageQuery

routes = [
    Route("monitors.create", "POST /monitors", operations.create_monitor, MonitorOutput, MonitorInput, status=201),
    Route("monitors.list", "GET /monitors", operations.list_monitors, MonitorOutput, query=MonitorQuery),
    Route("monitors.get", "GET /monitors/{id}", operations.get_monitor, MonitorOutput),
    Route("monitors.update", "PATCH /monitors/{id}", operations.update_monitor, MonitorOutput, MonitorChanges),
    Route("monitors.delete", "DELETE /monitors/{id}", operations.delete_monitor),
    Route("monitors.checks", "GET /monitors/{id}/checks", operations.list_checks, CheckOutput, query=PageQuery),
    Route("monitors.trend", "GET /monitors/{id}/trend", operations.get_trend, TrendOutput, query=TrendQuery),
]
