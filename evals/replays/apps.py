from django.apps import AppConfig

from evals.engine.kinds import register


class ReplaysConfig(AppConfig):
    name = "evals.replays"

    def ready(self) -> None:
        from evals.replays.erasure import erase_text
        from raiz.conversations.signals import erasing

        register("replay", "evals.replays.job.ReplayJob")
        erasing.connect(erase_text)
