from django.urls import path

from evals.privacy import views

app_name = "privacy"
urlpatterns = [
    path("settings/privacy", views.policy, name="policy"),
    path("conversations/<conversation_id>/erase-patient", views.erase_patient, name="erase_patient"),
]
