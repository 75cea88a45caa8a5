from django.urls import path

from evals.monitors import views

app_name = "monitors"
urlpatterns = [
    path("agents/<str:agent_id>/monitors", views.index, name="list"),
    path("agents/<str:agent_id>/monitors/new", views.new, name="new"),
    path("agents/<str:agent_id>/monitors/estimate", views.estimate, name="estimate"),
    path("monitors/<str:monitor_id>", views.show, name="show"),
    path("monitors/<str:monitor_id>/edit", views.edit, name="edit"),
    path("monitors/<str:monitor_id>/pause", views.pause, name="pause"),
    path("monitors/<str:monitor_id>/delete", views.delete, name="delete"),
]
