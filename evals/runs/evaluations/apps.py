from django.apps import AppConfig

from evals.runs.engine.kinds import register


class EvaluationsConfig(AppConfig):
    name = "evals.runs.evaluations"

    def ready(self) -> None:
        from evals.runs.evaluations.erasure import erase_text
        from raiz.conversations.signals import erasing

        register("simulated", "evals.runs.evaluations.simulated.SimulatedJob")
        register("live", "evals.runs.evaluations.live.LiveJob")
        erasing.connect(erase_text)
