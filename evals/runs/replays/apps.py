from django.apps import AppConfig

from evals.runs.engine.kinds import register


class ReplaysConfig(AppConfig):
    name = "evals.runs.replays"

    def ready(self) -> None:
        from evals.runs.replays.erasure import erase_text
        from raiz.conversations.signals import erasing

        register("replay", "evals.runs.replays.job.ReplayJob")
        erasing.connect(erase_text)
