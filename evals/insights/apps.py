from django.apps import AppConfig


class InsightsConfig(AppConfig):
    name = "evals.insights"

    def ready(self) -> None:
        from evals.insights.erasure import forget_themes
        from raiz.conversations.signals import erasing

        erasing.connect(forget_themes)
