from django.urls import path

from raiz.whatsapp.views import channels, chat, webhook

CHANNEL = "settings/channels/<slug:channel_id>"
CHAT = "conversations/<slug:conversation_id>/whatsapp"

app_name = "whatsapp"
urlpatterns = [
    path("webhooks/whatsapp/<slug:workspace_id>", webhook.webhook, name="webhook"),
    path("settings/channels", channels.channel_list, name="channels"),
    path("settings/channels/new", channels.connect, name="connect"),
    path(f"{CHANNEL}/edit", channels.edit, name="edit"),
    path(f"{CHANNEL}/test", channels.check, name="check"),
    path(f"{CHANNEL}/history", channels.history, name="history"),
    path(f"{CHANNEL}/disconnect", channels.disconnect, name="disconnect"),
    path(CHAT, chat.standing, name="standing"),
    path(f"{CHAT}/changes", chat.changes, name="changes"),
    path(f"{CHAT}/messages", chat.answer, name="answer"),
    path(f"{CHAT}/messages/<slug:message_id>/resend", chat.send_again, name="send_again"),
    path(f"{CHAT}/take-over", chat.take_over, name="take_over"),
    path(f"{CHAT}/hand-back", chat.hand_back, name="hand_back"),
    path("agents/<slug:agent_id>/whatsapp/hand-back", chat.hand_back_after_faults, name="hand_back_after_faults"),
]
