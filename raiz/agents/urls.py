from django.urls import path

from raiz.accounts.views import home

app_name = "agents"
urlpatterns = [
    path("", home.agent_list, name="list"),
]
