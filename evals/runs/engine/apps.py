from django.apps import AppConfig


class EngineConfig(AppConfig):
    name = "evals.runs.engine"

    def ready(self) -> None:
        from evals.runs.engine.operations import before_deleting_agent, erase_from_runs
        from raiz.common.erasure import Eraser, erasers

        erasers.append(Eraser(of_conversations=erase_from_runs, of_agent=before_deleting_agent))
