from django.urls import path

from raiz.conversations.views import inbox, playground

app_name = "conversations"
urlpatterns = [
    path("agents/<agent_id>/conversations", inbox.conversation_list, name="list"),
    path("agents/<agent_id>/conversations/changes", inbox.list_changes, name="list_changes"),
    path("agents/<agent_id>/test-chat", playground.send, name="test_chat"),
    path("agents/<agent_id>/test-chat/<chat_id>/reply", playground.reply, name="test_reply"),
    path("queue-size", inbox.queue_size, name="queue_size"),
    path("conversations/<conversation_id>", inbox.show, name="show"),
    path("conversations/<conversation_id>/changes", inbox.changes, name="changes"),
    path("conversations/<conversation_id>/close", inbox.close, name="close"),
    path("conversations/<conversation_id>/delete", inbox.delete, name="delete"),
]
