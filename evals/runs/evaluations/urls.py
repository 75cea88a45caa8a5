from django.urls import path

from evals.runs.evaluations import views

app_name = "evaluations"
urlpatterns = [
    path("evaluations/<run_id>", views.results, name="results"),
    path("evaluations/<run_id>/configuration", views.configuration, name="configuration"),
    path("evaluations/<run_id>/conversations/<result_id>", views.conversation, name="conversation"),
    path("evaluations/<run_id>/conversations/<result_id>/keep", views.keep, name="keep"),
    path("runs/<str:run_id>/repeat", views.repeat, name="repeat"),
    path("evaluations/<run_id>/repeat/estimate", views.repeat_estimate, name="estimate_repeat"),
]
