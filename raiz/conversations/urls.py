from django.urls import path

from raiz.conversations import views

app_name = "conversations"
urlpatterns = [
    path("agents/<agent_id>/conversations", views.conversation_list, name="list"),
    path("agents/<agent_id>/conversations/changes", views.list_changes, name="list_changes"),
    path("queue-size", views.queue_size, name="queue_size"),
    path("conversations/<conversation_id>", views.show, name="show"),
    path("conversations/<conversation_id>/changes", views.changes, name="changes"),
    path("conversations/<conversation_id>/close", views.close, name="close"),
    path("conversations/<conversation_id>/delete", views.delete, name="delete"),
]
