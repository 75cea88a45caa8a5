from django.apps import AppConfig
from django.db.models.signals import pre_delete


class WhatsAppConfig(AppConfig):
    name = "raiz.whatsapp"

    def ready(self) -> None:
        from raiz.agents.operations import before_deleting
        from raiz.conversations import hooks
        from raiz.conversations.signals import erasing
        from raiz.whatsapp.erasure import forget_agent, forget_conversations, guard_agent_in_use
        from raiz.whatsapp.outbound.replies import follow_turn

        hooks.after_turn.append(follow_turn)
        erasing.connect(forget_conversations)
        before_deleting.append(guard_agent_in_use)
        pre_delete.connect(forget_agent, "agents.Agent")
