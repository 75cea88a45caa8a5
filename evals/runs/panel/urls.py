from django.urls import include, path

from evals.runs.panel import views

panel = [
    path("evaluations", views.panel, name="open"),
    path("evaluations/new", views.new, name="new"),
]
runs = [
    path("<run_id>", views.show, name="show"),
    path("<run_id>/cancel", views.cancel, name="cancel"),
    path("<run_id>/delete", views.delete, name="delete"),
]
urlpatterns = [
    path("agents/<agent_id>/", include((panel, "panel"))),
    path("runs/", include((runs, "runs"))),
]
