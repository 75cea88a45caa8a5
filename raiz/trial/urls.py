from django.urls import path

from raiz.trial import views

app_name = "trial"
urlpatterns = [
    path("trial-model", views.card, name="card"),
    path("trial-model/start", views.start, name="start"),
    path("trial-model/stop", views.stop, name="stop"),
]
