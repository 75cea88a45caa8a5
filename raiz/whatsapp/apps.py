from django.apps import AppConfig


class WhatsAppConfig(AppConfig):
    name = "raiz.whatsapp"

    def ready(self) -> None:
        from raiz.common.erasure import Eraser, erasers
        from raiz.conversations import hooks
        from raiz.whatsapp.erasure import forget_agent, forget_conversations
        from raiz.whatsapp.outbound.replies import follow_turn

        hooks.after_turn.append(follow_turn)
        erasers.append(Eraser(of_conversations=forget_conversations, of_agent=forget_agent))
