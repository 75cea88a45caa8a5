from django.apps import AppConfig


class TracesConfig(AppConfig):
    name = "raiz.traces"

    def ready(self) -> None:
        from raiz.common.erasure import Eraser, erasers
        from raiz.traces.erasure import forget_spans

        erasers.append(Eraser(of_conversations=forget_spans))
