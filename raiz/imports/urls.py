from django.urls import path

from raiz.imports import views

app_name = "imports"
urlpatterns = [
    path("agents/<str:agent_id>/imports", views.new, name="new"),
    path("agents/<str:agent_id>/imports/<str:import_id>", views.detail, name="detail"),
    path("agents/<str:agent_id>/imports/<str:import_id>/undo", views.undo, name="undo"),
    path("agents/<str:agent_id>/imports/<str:import_id>/discard", views.discard, name="discard"),
]
