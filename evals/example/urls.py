from django.urls import path

from evals.example import views

app_name = "example"
urlpatterns = [path("example", views.open_example, name="open")]
