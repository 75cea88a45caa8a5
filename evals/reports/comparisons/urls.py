from django.urls import path

from evals.reports.comparisons import views

app_name = "comparisons"
urlpatterns = [path("runs/<str:run_id>/compare", views.show, name="show")]
