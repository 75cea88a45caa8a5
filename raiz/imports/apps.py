from django.apps import AppConfig


class ImportsConfig(AppConfig):
    name = "raiz.imports"

    def ready(self) -> None:
        from raiz.common.erasure import Eraser, erasers
        from raiz.imports.erasure import forget_contacts

        erasers.append(Eraser(of_conversations=forget_contacts))
