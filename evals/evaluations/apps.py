from django.apps import AppConfig

from evals.engine.kinds import register


class EvaluationsConfig(AppConfig):
    name = "evals.evaluations"

    def ready(self) -> None:
        from evals.evaluations.erasure import erase_text
        from raiz.conversations.signals import erasing

        register("simulated", "evals.evaluations.simulated.SimulatedJob")
        register("live", "evals.evaluations.live.LiveJob")
        erasing.connect(erase_text)
