"""The pages that all kinds of run share, and then each kind's own."""

from django.urls import include, path

from evals.runs.engine.kinds import modules_of_kinds
from evals.runs.panel import views

panel = [
    path("evaluations", views.panel, name="open"),
    path("evaluations/new", views.new, name="new"),
    path("estimates/new-run", views.estimate, name="estimate"),
]
runs = [
    path("runs/<run_id>", views.show, name="show"),
    path("runs/<run_id>/export", views.export, name="export"),
    path("runs/<run_id>/cancel", views.cancel, name="cancel"),
    path("runs/<run_id>/resume", views.resume, name="resume"),
    path("runs/<run_id>/delete", views.delete, name="delete"),
    path("settings/status", views.status, name="status"),
]
urlpatterns = [
    path("agents/<agent_id>/", include((panel, "panel"))),
    path("", include((runs, "runs"))),
    *(path("", include(urls)) for urls in modules_of_kinds("urls")),
]
