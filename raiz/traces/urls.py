from django.urls import path

from raiz.traces import views

app_name = "traces"
urlpatterns = [path("agents/<agent_id>/traces", views.status, name="status")]
