from django.urls import path

from evals.privacy import views

app_name = "privacy"
urlpatterns = [path("settings/privacy", views.policy, name="policy")]
