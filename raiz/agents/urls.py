from django.urls import include, path, re_path

from raiz.agents.views import canvas, endpoint, resources, settings, versions

RESOURCES = r"^resources/(?P<kind>skills|tools|documents)"

under_an_agent = [
    path("draft", canvas.draft_state, name="draft_state"),
    path("draft/discard", canvas.discard, name="discard"),
    re_path(r"^draft/(?P<kind>clashes|conflicts)$", canvas.compare, name="compare"),
    path("sync", canvas.sync, name="sync"),
    path("autosave", canvas.autosave, name="autosave"),
    path("settings/<slug:name>", settings.switch, name="switch"),
    path("delete", settings.delete, name="delete"),
    path("endpoint", endpoint.edit, name="endpoint"),
    path("endpoint/card", endpoint.card, name="endpoint_card"),
    path("resources", resources.lists, name="resources"),
    re_path(RESOURCES + r"$", resources.edit, name="add_resource"),
    re_path(RESOURCES + r"/(?P<mark>[\w-]+)$", resources.edit, name="edit_resource"),
    re_path(RESOURCES + r"/(?P<mark>[\w-]+)/remove$", resources.remove, name="remove_resource"),
    path("versions", versions.versions, name="versions"),
    path("versions/history", versions.history, name="history"),
    path("versions/history/<str:edit_id>/bring-back", versions.bring_back, name="bring_back"),
    path("versions/<str:version_id>/restore", versions.restore, name="restore"),
]

app_name = "agents"
urlpatterns = [
    path("connect-agent", endpoint.connect, name="connect"),
    path("agents/<str:agent_id>", canvas.canvas, name="canvas"),
    path("agents/<str:agent_id>/", include(under_an_agent)),
]
