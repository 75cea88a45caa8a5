from django.urls import path

from evals.gate import views

app_name = "publishing"
urlpatterns = [
    path("agents/<agent_id>/publish", views.publish, name="dialog"),
    path("agents/<agent_id>/publish/conflicts/<field>", views.settle, name="settle"),
    path("agents/<agent_id>/standing", views.live, name="live"),
    path("agents/<agent_id>/standing/replay", views.replay, name="replay"),
    path("agents/<agent_id>/standing/estimate", views.estimate, name="estimate"),
]
