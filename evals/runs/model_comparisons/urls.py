from django.urls import path

from evals.runs.model_comparisons import views

app_name = "model_comparisons"
urlpatterns = [
    path("model-comparisons/<run_id>", views.results, name="results"),
    path("model-comparisons/<run_id>/apply", views.apply, name="apply"),
    path("model-comparisons/<run_id>/cases/<case_id>", views.case, name="case"),
]
